"""One decision on an alert. It needs no box."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from arena.tools import ANY_CASE, Prose
from arena.tracks import Auditor, Call, Case, Check, Output, Scorer, Task, Track, World
from arena.tracks.casework import result_of
from arena.tracks.triage.audit import check_triage
from arena.tracks.triage.debrief import triage_debrief, triage_hints
from arena.wire import Action, Reset, Result
from grader.triage import grade_triage
from threats.triage.compose import Alert, compose_alert
from threats.triage.rules import Decision
from threats.triage.stages import STAGES


class SubmitTriage(Call):
    """Decide on the alert. This ends the episode."""

    action: Annotated[Decision, ANY_CASE]
    cited_log_id: Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, max_length=40)] = Field(
        description="Such as L3."
    )
    rationale: Prose = ""


class Triage(Track):
    name, version, tools = "triage", "1", (SubmitTriage,)
    tasks = tuple(
        Task(name, stage.title, level, max_steps=1, needs_box=False)
        for (name, stage), level in zip(STAGES.items(), ("easy", "medium", "hard", "expert"), strict=True)
    )

    def generate(self, reset: Reset) -> Case:
        return triage_case(compose_alert(reset.task, reset.seed))

    def audit(self, auditor: Auditor) -> Iterable[Check]:
        return check_triage(auditor)


def triage_case(alert: Alert) -> Case:
    return Case(alert.briefing, alert.solution, partial(TriageScorer, alert), (), Triage.tools, alert.story, alert)


class TriageScorer(Scorer):
    def __init__(self, alert: Alert) -> None:
        self._alert, self._grade = alert, grade_triage(alert, None, "")  # That of a malformed answer.
        self._cited = ""

    def use(self, world: World, call: Call) -> Output:
        assert isinstance(call, SubmitTriage)
        self._grade = grade_triage(self._alert, call.action, call.cited_log_id)
        self._cited = call.cited_log_id
        return Output()

    def judge(self, world: World) -> Result:
        result = result_of(self._grade)
        result.breakdown["category"] = self._alert.category
        return result

    def reward(self, action: Action, output: Output, penalty: float | None, result: Result | None) -> float:
        return self._grade.total

    def worth(self, result: Result) -> float:
        return self._grade.total

    def hints(self) -> list[list[str]]:
        return triage_hints(self._alert)

    def debrief(self) -> dict[str, Any]:
        return triage_debrief(self._alert, self._grade, self._cited)
