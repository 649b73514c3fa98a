"""The `hf` agent's settings."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from arena.agents.hf.lineage import Lineage, base_of, read_lineage
from arena.agents.llm.chat import Chat
from arena.agents.llm.options import LLMOptions
from arena.errors import BadInput
from arena.extras import require_training

ADAPTER_WEIGHTS = "adapter_model.safetensors"


def open_local_model(options: LLMOptions) -> tuple[Chat, LLMOptions, dict[str, str]]:
    """With its options and what the run file is to say of it. A trained model is prompted as it was trained."""
    if not options.model:
        raise BadInput("--agent hf needs --model: a folder from `arena train`, or a name on Hugging Face.")
    if options.api_url or options.hf or options.ollama or options.json_schema or options.reasoning_effort:
        raise BadInput(
            "--agent hf runs the model here. Leave out --api-url, --hf, --ollama, --json-schema and --reasoning-effort."
        )
    require_training()
    from arena.agents.hf.chat import LocalChat
    from arena.agents.hf.loading import weight_type

    lineage = read_lineage(options.model)
    prompted = replace(
        options,
        reasoning=options.reasoning or lineage.reasoning,
        native_tools=options.native_tools or lineage.native_tools,
    )
    chat = LocalChat(options.model, prompted)
    precision = {"dtype": str(weight_type()).removeprefix("torch.")}  # Another one can give other replies.
    return chat, chat.options, _described(options.model, lineage) | precision


def _described(model: str, lineage: Lineage) -> dict[str, str]:
    """The digest keeps a run from being resumed with other weights under the same name."""
    weights = Path(model, ADAPTER_WEIGHTS)
    return {"policy": lineage.policy, "base_model": base_of(model)} | (
        {"weights": sha256(weights.read_bytes()).hexdigest()} if weights.is_file() else {}
    )
