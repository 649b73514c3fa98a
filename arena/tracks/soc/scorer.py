"""SOC incidents: the score is in what the agent examined and decided, so the box is never rebooted."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arena.breakdown import Breakdown
from arena.tracks import Call, Output, Scorer, World
from arena.tracks.casework import failed, printed, result_of
from arena.tracks.soc import tools
from arena.tracks.soc.account import account_of
from arena.tracks.soc.debrief import story_of, things_of
from arena.tracks.soc.hints import soc_hints
from arena.tracks.soc.search import search
from arena.wire import Action, Result
from grader.casework import Part
from grader.debrief import WRECKED, debrief_of
from grader.soc.casefile import CaseFile, Report
from grader.soc.rewards import TIMEOUT_PENALTY, IncidentRewards
from grader.soc.rubric import grade_incident
from threats.soc.incident import Incident


class SocScorer(Scorer):
    def __init__(self, incident: Incident, max_steps: int, techniques: Sequence[str]) -> None:
        self._case = CaseFile(incident)
        self._rewards = IncidentRewards(self._case)
        self._steps, self._max_steps = 0, max_steps
        self._techniques = techniques
        self._account, self._is_solved = WRECKED, False  # Until it is judged.

    def use(self, world: World, call: Call) -> Output:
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
            case _:
                return search(world.console, call)
        return Output()

    def watch(self, world: World, action: Action, output: Output) -> None:
        self._steps += 1
        self._case.show(f"{output.stdout}\n{output.stderr}")

    def judge(self, world: World) -> Result:
        grade = grade_incident(self._case, self._steps / self._max_steps)
        self._account, self._is_solved = account_of(self._case, grade, self._steps, self._max_steps), grade.solved
        return result_of(grade, self._account.needs)

    def reward(self, action: Action, output: Output, penalty: float | None, result: Result | None) -> float:
        said, share = action.model_dump_json(exclude={"timeout_s"}), self._steps / self._max_steps
        return round(self._rewards.for_step(said, share, ended=result is not None) + (penalty or 0), 6)

    def wrecked(self) -> tuple[Breakdown, float]:
        grade = grade_incident(self._case, self._steps / self._max_steps)
        nothing = {name: Part(0, part.possible) for name, part in grade.parts.items()}
        return result_of(replace(grade, parts=nothing)).breakdown, TIMEOUT_PENALTY

    def hints(self) -> list[list[str]]:
        return soc_hints(self._case)

    def debrief(self) -> dict[str, Any]:
        case = self._case
        techniques = [(each, self._is_solved) for each in self._techniques if case.incident.truth.real]
        return debrief_of(self._account, things_of(case), techniques, story_of(case.incident))

    def _contain(self, call: tools.ContainThreat) -> Output:
        case = self._case
        targets = case.usual(call.targets)
        if unknown := sorted(targets - case.incident.names.keys()):
            advice = "Give each as a record spells it, one to an entry."
            return failed(
                f"Nothing was done. No host, address, account or file is called {', '.join(unknown)}. {advice}"
            )
        case.acted_unclassified |= case.severity is None
        case.contained |= {(call.action, target) for target in targets}
        return printed(f"Done: {call.action}.")
