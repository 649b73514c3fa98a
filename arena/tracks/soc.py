"""SOC incidents: the score is in what the agent examined and decided, so the box is never rebooted."""

from dataclasses import replace
from typing import Any

from arena.box.box import Box
from arena.box.channel import Output
from arena.debrief import Debrief
from arena.tools import Call, Finish
from arena.tracks import soc_tools as tools
from arena.tracks.printing import failed, printed
from arena.tracks.referee import Judgement, Referee
from arena.tracks.soc_search import search
from arena.wire import Action, Reset
from grader.casework import Part
from grader.soc.casefile import CaseFile, Report
from grader.soc.rewards import TIMEOUT_PENALTY, IncidentRewards
from grader.soc.rubric import grade_incident
from threats import Incident


class SocReferee(Referee):
    calls = tools.CALLS

    def __init__(self, incident: Incident, reset: Reset) -> None:
        self._case = CaseFile(incident)
        self._rewards = IncidentRewards(self._case)
        self._steps, self._max_steps = 0, reset.max_steps
        self._ended = self._wrecked = False

    def use(self, box: Box, call: Call) -> Output:
        """No answer tells whether a decision was right."""
        case = self._case
        match call:
            case tools.ClassifySeverity():
                case.classify(call.severity, call.category)
                return printed(f"Classified as {call.category}, {call.severity}.")
            case tools.ContainThreat():
                return self._contain(call)
            case tools.Escalate():
                case.acted_unclassified |= case.severity is None
                case.teams |= set(call.to)
                return printed(f"Escalated to {', '.join(call.to)}.")
            case tools.CloseAsFalsePositive():
                case.classify("informational", "false_positive")
                case.report = Report(call.reason, (), (), tuple(call.evidence))
            case tools.SubmitReport():
                case.report = Report(call.summary, tuple(call.affected), tuple(call.indicators), tuple(call.evidence))
            case Finish():
                pass
            case _:
                return search(box, call)
        return Output()

    def watch(self, box: Box, action: Action, output: Output) -> None:
        self._steps += 1
        self._case.show(f"{output.stdout}\n{output.stderr}")

    def judge(self, box: Box) -> Judgement:
        self._ended, grade = True, grade_incident(self._case, self._steps / self._max_steps)
        return Judgement(grade.score, grade.solved)

    def reward(self, action: Action, output: Output, penalty: float | None) -> float:
        said = action.model_dump_json(exclude={"timeout_s"})
        return round(self._rewards.for_step(said, self._steps / self._max_steps, ended=self._ended) + (penalty or 0), 6)

    def forfeit(self) -> float:
        self._wrecked = True
        return TIMEOUT_PENALTY

    def breakdown(self) -> dict[str, Any]:
        grade = grade_incident(self._case, self._steps / self._max_steps)
        if self._wrecked:
            grade = replace(grade, parts={name: Part(0, part.possible) for name, part in grade.parts.items()})
        return grade.breakdown()

    def debrief(self) -> Debrief:
        return Debrief(story=self._case.incident.story, solution=list(self._case.incident.solution))

    def _contain(self, call: tools.ContainThreat) -> Output:
        case = self._case
        targets = case.usual(call.targets)
        if unknown := sorted(targets - case.incident.names.keys()):
            return failed(f"Nothing was done. No host, address, account or file is called {', '.join(unknown)}.")
        case.acted_unclassified |= case.severity is None
        case.contained |= {(call.action, target) for target in targets}
        return printed(f"Done: {call.action}.")
