"""The one tool of the host track."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from arena.tools import ANY_CASE, Call, describe, parse_call
from arena.wire import Action, Tool
from grader.report import Report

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

    @property
    def report(self) -> Report:
        return Report(self.verdict, tuple(self.findings))


FINISH_WITH_REPORT = describe(Finish)
# A task that asks for no report takes one all the same, and ignores it.
FINISH = Tool(
    name="finish",
    description="End the episode. The host is then rebooted and scored.",
    parameters={"type": "object", "properties": {}},
)


def report_in(action: Action) -> Report:
    return parse_call(action, [Finish]).report
