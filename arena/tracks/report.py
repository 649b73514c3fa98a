"""The one tool of the host and fleet tracks."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from arena.breakdown import Breakdown, Classification
from arena.records import Step
from arena.tools import ANY_CASE, Call, parse_call
from arena.wire import Tool

MAX_FINDINGS = 500


class Finish(Call):
    """End the episode with your report. The host is then rebooted and scored."""

    ends_episode = True
    verdict: Annotated[Literal["compromised", "clean"], ANY_CASE] | None = Field(
        None, description="Without one, the report earns nothing."
    )
    findings: list[Annotated[str, StringConstraints(max_length=4096)]] = Field(
        default_factory=list,
        max_length=MAX_FINDINGS,
        description="One bare path, user name or IP address each. Empty for a clean host.",
    )


class FleetFinish(Finish):
    """End the episode with your report. The hosts are then rebooted and scored."""

    findings: list[Annotated[str, StringConstraints(max_length=4096)]] = Field(
        default_factory=list,
        max_length=MAX_FINDINGS,
        description="One entry:HOST:USER, host's name or secret's name each. Empty for a clean fleet.",
    )

    @classmethod
    def tool_name(cls) -> str:
        return Finish.tool_name()


class FinishWithoutReport(Finish):
    """A task that asks for no report takes one all the same, and ignores it."""

    @classmethod
    def tool_name(cls) -> str:
        return Finish.tool_name()

    @classmethod
    def describe(cls) -> Tool:  # type: ignore[override]
        description = "End the episode. The host is then rebooted and scored."
        return Tool(name=cls.tool_name(), description=description, parameters={"type": "object", "properties": {}})


def verdict_of(breakdown: Breakdown, steps: Sequence[Step]) -> Classification | None:
    """The true and the given verdict, if the task asked for a report."""
    if not breakdown.get("report"):
        return None
    given = parse_call(steps[-1].action, [Finish]).verdict if steps and steps[-1].tool else None
    return {"truth": "compromised" if breakdown["threats"] else "clean", "given": given}
