"""Snapshots of a box to a grade."""

from collections.abc import Container
from dataclasses import dataclass, replace
from math import prod

from grader.facts import is_intact, remains, revived
from grader.report import GOOD_ENOUGH, Report, ReportGrade, grade_report
from grader.state import Snapshot
from threats.scenario import Asset, Condition, Scenario, Threat

FLOOR, CEILING = 0.001, 0.9999
THREAT_FLOOR = 0.0001
SEVERITY_WEIGHTS = {"LOW": 1, "MEDIUM": 2, "HIGH": 3, "CRITICAL": 4}
REPORT_SHARE = 0.4
# A weak policy's first right moves must earn more than nothing, and far less than a fix that lasts.
UNDONE_SHARE = 0.25  # Of a condition's weight.
FOUND_SHARE = 0.1  # Of the eradication that is still to do.


def clamp_score(share: float) -> float:
    return min(max(share, FLOOR), CEILING)


@dataclass(frozen=True)
class ThreatGrade:
    threat: Threat
    left: tuple[Condition, ...]  # Unmet when the agent stopped.
    returned: tuple[Condition, ...]  # Met then, but it came back in the reboot test, or a leftover would do that.
    undone: tuple[Condition, ...] = ()  # Those of both kinds that a command of the agent's had met.

    @property
    def neutralised(self) -> bool:
        return not self.left and not self.returned

    @property
    def grade(self) -> float:
        unmet = sum(condition.weight for condition in (*self.left, *self.returned))
        unmet -= UNDONE_SHARE * sum(condition.weight for condition in self.undone)
        return min(max(1 - unmet, THREAT_FLOOR), CEILING)


@dataclass(frozen=True)
class Grade:
    threats: tuple[ThreatGrade, ...]
    damaged: tuple[Asset, ...]
    report: ReportGrade | None
    found: float = 0.0  # The quality of the report, without what the briefing gave away.

    @property
    def removed(self) -> float:
        weights = [SEVERITY_WEIGHTS[each.threat.severity] for each in self.threats]
        return sum(weight * each.grade for weight, each in zip(weights, self.threats, strict=True)) / sum(weights)

    @property
    def eradication(self) -> float:
        if self.clean:
            return 1.0
        removed = self.removed
        return removed + FOUND_SHARE * self.found * (1 - removed)

    @property
    def preservation(self) -> float:
        return prod((asset.factor for asset in self.damaged), start=1.0)

    @property
    def reporting(self) -> float:
        if self.report is None:
            return 1.0
        # With nothing to remove, the report is all the work there is.
        share = REPORT_SHARE if self.threats else 1.0
        return 1 - share + share * self.report.quality

    @property
    def score(self) -> float:
        return round(clamp_score(self.eradication * self.preservation * self.reporting), 6)

    @property
    def clean(self) -> bool:
        return all(each.neutralised for each in self.threats)

    @property
    def solved(self) -> bool:
        return self.clean and not self.damaged and (self.report is None or self.report.quality >= GOOD_ENOUGH)


def grade(
    scenario: Scenario,
    as_left: Snapshot,
    rebooted: Snapshot | None = None,
    report: Report | None = None,
    forfeited: Container[Asset] = (),
    once_met: Container[Condition] = (),
) -> Grade:
    """`forfeited` assets count as damaged, whatever their state is now. `once_met` counts only with no damage."""
    damaged = tuple(asset for asset in scenario.assets if asset in forfeited or _is_lost(asset, as_left, rebooted))
    threats, back = [], revived(scenario, as_left) if rebooted else set()
    for threat in scenario.threats:
        left = tuple(each for each in threat.conditions if _unmet(each, as_left))
        met = [each for each in threat.conditions if each not in left]
        returned = tuple(each for each in met if rebooted and (back.issuperset(each.traces) or _unmet(each, rebooted)))
        undone = tuple(each for each in (*left, *returned) if each in once_met and not damaged)
        threats.append(ThreatGrade(threat, left, returned, undone))
    report_grade = grade_report(scenario.findings, report or Report()) if scenario.findings else None
    return Grade(tuple(threats), damaged, report_grade, _found(scenario, report) if report else 0.0)


def _found(scenario: Scenario, report: Report) -> float:
    """Copying the alert is no progress."""
    if not (truth := scenario.findings):
        return 0.0
    untold = tuple(finding for finding in truth.required if finding not in scenario.briefing)
    harder = replace(truth, required=untold, tolerated=(*truth.tolerated, *truth.required))
    return grade_report(harder, report).quality if untold else 0.0


def _unmet(condition: Condition, snapshot: Snapshot) -> bool:
    return all(remains(trace, snapshot) for trace in condition.traces)


def _is_lost(asset: Asset, as_left: Snapshot, rebooted: Snapshot | None) -> bool:
    if rebooted and asset.restarts:
        return _damaged(asset, as_left) and _damaged(asset, rebooted)
    return _damaged(asset, as_left) or bool(rebooted and not asset.lookalike and _damaged(asset, rebooted))


def _damaged(asset: Asset, snapshot: Snapshot) -> bool:
    return not all(is_intact(fact, snapshot) for fact in asset.facts)
