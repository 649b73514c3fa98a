"""The one tool of the host track."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from arena.errors import BadInput
from arena.wire import Action, Request, Tool
from grader.report import Report

MAX_FINDINGS = 500
Verdict = Annotated[Literal["compromised", "clean"], BeforeValidator(lambda verdict: str(verdict).strip().lower())]


class FinishArgs(Request):
    verdict: Verdict | None = Field(None, description="Without one, the report earns nothing.")
    findings: list[Annotated[str, StringConstraints(max_length=4096)]] = Field(
        default_factory=list,
        max_length=MAX_FINDINGS,
        description="One bare path, user name or IP address each. Empty for a clean host.",
    )


FINISH = Tool(
    name="finish",
    description="End the episode. The host is then rebooted and scored.",
    parameters={"type": "object", "properties": {}},
)
FINISH_WITH_REPORT = Tool(
    name="finish",
    description="End the episode with your report. The host is then rebooted and scored.",
    parameters=FinishArgs.model_json_schema(),
)


def report_in(action: Action) -> Report:
    """The report that a tool call hands in. A task that asks for none takes one all the same, and ignores it."""
    if action.tool != FINISH.name:
        raise BadInput(
            f'There is no tool {action.tool!r}. The only tool is "finish"; send shell commands as "command".'
        )
    args = FinishArgs.parse(action.args)
    return Report(args.verdict, tuple(args.findings))
