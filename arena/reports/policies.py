"""What kind of policy played a run, so that nobody takes a script's score for a model's."""

from arena.records import Header
from arena.runs.players import BUILT_IN, KNOW_THE_ANSWERS, OWN_AGENT


def trainings_of(header: Header) -> list[str] | None:
    """Such as SFT and GRPO. None unless the `hf` agent played."""
    if header.agent != "hf" or header.policy:
        return None
    return [method.upper() for method in str(header.settings.get("policy", "base")).split("+") if method != "base"]


def policy_of(header: Header) -> str:
    if header.policy:
        return header.policy
    if (trainings := trainings_of(header)) is not None:
        return f"model after {' and '.join(trainings)}" if trainings else "base model"
    if header.agent == "llm":
        return "model relayed by hand" if header.settings.get("interactive") else "model behind an API"
    if header.agent in KNOW_THE_ANSWERS:
        return "script with the answers"
    if header.agent == "classifier":
        return "fitted classifier"
    return "script" if header.agent in BUILT_IN else OWN_AGENT
