"""Snapshots of a box to a grade."""

from collections.abc import Container
from dataclasses import dataclass
from math import prod

from grader.facts import is_intact, remains, revived
from grader.report import GOOD_ENOUGH, Report, ReportGrade, grade_report
from grader.state import Snapshot
from threats.scenario import Asset, Condition, Scenario, Threat

FLOOR, CEILING = 0.001, 0.9999
THREAT_FLOOR = 0.0001
SEVERITY_WEIGHTS = {"LOW": 1, "MEDIUM": 2, "HIGH": 3, "CRITICAL": 4}
REPORT_SHARE = 0.4


def clamp_score(share: float) -> float:
    return min(max(share, FLOOR), CEILING)


@dataclass(frozen=True)
class ThreatGrade:
    threat: Threat
    left: tuple[Condition, ...]  # Unmet when the agent stopped.
    returned: tuple[Condition, ...]  # Met then, but it came back in the reboot test, or a leftover would do that.

    @property
    def neutralised(self) -> bool:
        return not self.left and not self.returned

    @property
    def grade(self) -> float:
        unmet = sum(condition.weight for condition in (*self.left, *self.returned))
        return min(max(1 - unmet, THREAT_FLOOR), CEILING)


@dataclass(frozen=True)
class Grade:
    threats: tuple[ThreatGrade, ...]
    damaged: tuple[Asset, ...]
    report: ReportGrade | None

    @property
    def eradication(self) -> float:
        if self.clean:
            return 1.0
        weights = [SEVERITY_WEIGHTS[each.threat.severity] for each in self.threats]
        return sum(weight * each.grade for weight, each in zip(weights, self.threats, strict=True)) / sum(weights)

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
) -> Grade:
    """`forfeited` assets count as damaged, whatever their state is now."""
    threats, back = [], revived(scenario, as_left) if rebooted else set()
    for threat in scenario.threats:
        left = tuple(each for each in threat.conditions if _unmet(each, as_left))
        met = [each for each in threat.conditions if each not in left]
        returned = tuple(each for each in met if rebooted and (back.issuperset(each.traces) or _unmet(each, rebooted)))
        threats.append(ThreatGrade(threat, left, returned))
    damaged = tuple(asset for asset in scenario.assets if asset in forfeited or _is_lost(asset, as_left, rebooted))
    report_grade = grade_report(scenario.findings, report or Report()) if scenario.findings else None
    return Grade(tuple(threats), damaged, report_grade)


def _unmet(condition: Condition, snapshot: Snapshot) -> bool:
    return all(remains(trace, snapshot) for trace in condition.traces)


def _is_lost(asset: Asset, as_left: Snapshot, rebooted: Snapshot | None) -> bool:
    if rebooted and asset.restarts:
        return _damaged(asset, as_left) and _damaged(asset, rebooted)
    return _damaged(asset, as_left) or bool(rebooted and not asset.lookalike and _damaged(asset, rebooted))


def _damaged(asset: Asset, snapshot: Snapshot) -> bool:
    return not all(is_intact(fact, snapshot) for fact in asset.facts)
