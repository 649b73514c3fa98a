"""One decision on an alert. It needs no box."""

from typing import Annotated

from pydantic import Field, StringConstraints

from arena.debrief import Debrief
from arena.errors import BadInput
from arena.rounds.base import Round, key_of
from arena.tools import ANY_CASE, Call, Prose, describe, parse_only_call
from arena.wire import Action, Observation, Reset, Result
from grader.triage import grade_triage
from threats import Alert
from threats.triage.rules import Decision


class SubmitTriage(Call):
    """Decide on the alert. This ends the episode."""

    action: Annotated[Decision, ANY_CASE]
    cited_log_id: Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, max_length=40)] = Field(
        description="Such as L3."
    )
    rationale: Prose = ""


class TriageRound(Round):
    def __init__(self, alert: Alert, reset: Reset) -> None:
        self.defence, self.key, self._alert = reset, key_of(alert.briefing), alert
        self.observation = Observation(
            briefing=alert.briefing, tools=[describe(SubmitTriage)], shell=False, steps_left=1
        )

    def step(self, action: Action) -> Observation:
        try:
            call = parse_only_call(action, SubmitTriage)
            grade, said = grade_triage(self._alert, call.action, call.cited_log_id), {}
        except BadInput as problem:
            grade, said = grade_triage(self._alert, None, ""), {"stderr": f"{problem}\n", "exit_code": 2}
        breakdown = grade.breakdown() | {"category": self._alert.category, "steps": 1, "violations": 0}
        result = Result(score=grade.score, solved=grade.solved, stop_reason="finished", breakdown=breakdown)
        ending = {"steps_left": 0, "result": result, "reward": round(grade.total, 6), "done": True}
        self.observation = self.observation.model_copy(update=ending | said)
        return self.observation

    def debrief(self) -> Debrief:
        return Debrief(story=self._alert.story, solution=list(self._alert.solution))
