"""Step rewards of a SOC incident. Each has a name, and is paid the first time that it is due."""

from collections import Counter
from collections.abc import Hashable, Iterator

from grader.soc.casefile import CaseFile
from grader.soc.report import grade_report
from grader.soc.rubric import QUICK_SHARE, severity_gap
from threats.soc.library import LOGS

Due = Iterator[tuple[Hashable, float]]
REPORT_REWARDS = {"summary": 0.01, "affected": 0.02, "indicators": 0.03, "evidence": 0.04}
REPEAT_PENALTY, TIMEOUT_PENALTY = -0.05, -0.1
FAIRLY_QUICK_SHARE = 0.8


class IncidentRewards:
    def __init__(self, case: CaseFile) -> None:
        self._case = case
        self._paid: set[Hashable] = set()
        self._actions: Counter[str] = Counter()

    def for_step(self, action: str, share_of_steps: float, *, ended: bool) -> float:
        self._actions[action] += 1
        due = dict([*self._investigation(), *self._response(), *(self._ending(share_of_steps) if ended else ())])
        reward = sum(amount for name, amount in due.items() if name not in self._paid)
        self._paid |= due.keys()
        return reward + REPEAT_PENALTY * (self._actions[action] >= 3)

    def _investigation(self) -> Due:
        case, indicators = self._case, self._case.incident.indicators
        yield from ((number, 0.03) for number, found in enumerate(case.found(case.examined)) if found)
        yield from ((each, 0.03 if each.critical else 0.02) for each in indicators if each.value in case.examined)
        yield from ((source, 0.02) for source in sorted(case.sources))
        if len(case.sources) == len(LOGS):
            yield "all sources", 0.05
        if sum(each.critical and each.intel in case.examined for each in indicators) >= 3:
            yield "intelligence", 0.03

    def _response(self) -> Due:
        case, truth = self._case, self._case.incident.truth
        # Only the first classification is paid, or trying each in turn would find the answer.
        if (gap := severity_gap(case)) is not None:
            yield "severity", {0: 0.1, 1: 0.03}.get(gap, -0.05)
            yield "category", 0.08 * (case.category == truth.category)
            yield "investigated first", 0.03 * case.investigated_first
        yield from ((each, 0.06) for each in case.contained & truth.containment)
        yield from ((each, -0.05) for each in case.wrong_targets)
        yield from ((team, 0.05 if team in truth.teams else -0.02) for team in sorted(case.teams))
        if case.contained and case.severity is None:
            yield "contained unclassified", -0.03

    def _ending(self, share_of_steps: float) -> Due:
        case, report = self._case, grade_report(self._case)
        if case.incident.truth.real and case.category == "false_positive":
            yield "closed a real incident", -0.2
        elif case.report is None:  # Giving up is no better than running out of steps.
            yield "timeout", TIMEOUT_PENALTY
        elif case.severity is None:
            yield "reported unclassified", -0.1
        else:
            yield from ((f"report {name}", amount * report.parts[name]) for name, amount in REPORT_REWARDS.items())
            quick = 0.05 if share_of_steps <= QUICK_SHARE else 0.03 if share_of_steps <= FAIRLY_QUICK_SHARE else 0
            yield "quick", quick * report.quality  # Scaled, or an instant empty report would earn the most.
