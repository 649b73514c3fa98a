"""A fleet's score, from what happened in it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from math import prod
from statistics import fmean

from grader.grading import clamp_score
from grader.report import GOOD_ENOUGH, Report, ReportGrade, grade_report
from threats.fleet.model import Backdoor, Door, Secret
from threats.fleet.rules import FREE_OUTAGE_MINUTES, SOLVED_HARM, SOLVED_OUTAGE_MINUTES
from threats.scenario import Findings

REPORT_SHARE = 0.25
HARM_COST = 0.6  # Of losing all the records.
INNER_DOOR = 0.7  # It would open to any intruder who got a foothold again.
NOT_EVICTED = 0.25  # It is less than both of those together, since such an intruder would go on to take all.
OUTAGE_SPAN, LEAST_FOR_OUTAGE = 300, 0.25
VITAL_FACTOR, OTHER_FACTOR = 0.1, 0.7  # For each thing that is broken at the end.


@dataclass(frozen=True)
class Loose:
    """A backdoor, a flaw or a stolen secret."""

    label: str
    technique: str
    left: tuple[tuple[str, str], ...]  # Each host on which it is not dealt with, and how that shows.
    source: Backdoor | Secret
    doors: tuple[tuple[Door, bool], ...] = ()  # Each with whether it opened.


@dataclass(frozen=True)
class FleetGrade:
    loose: Sequence[Loose]
    evicted: bool
    has_open_door: bool  # Even if no intruder can get to it.
    harm: float
    lost_minutes: float
    broken: Sequence[tuple[str, float]]
    report: ReportGrade

    @property
    def eradication(self) -> float:
        return fmean(not each.left for each in self.loose) if self.loose else 1.0

    @property
    def preservation(self) -> float:
        return prod((factor for _, factor in self.broken), start=1.0)

    @property
    def factors(self) -> dict[str, float]:
        share = REPORT_SHARE if self.loose else 1.0  # With no intruder, the report is all the work there is.
        outage = max(0.0, self.lost_minutes - FREE_OUTAGE_MINUTES) / OUTAGE_SPAN
        kept_out = (1 - HARM_COST * self.harm) * (INNER_DOOR if self.has_open_door else 1)
        return {
            "work": (1 - share) * self.eradication + share * self.report.quality,
            "outcome": kept_out if self.evicted else NOT_EVICTED,
            "uptime": max(1 - outage, LEAST_FOR_OUTAGE),
            "preservation": self.preservation,
        }

    @property
    def score(self) -> float:
        return round(clamp_score(prod(self.factors.values())), 6)

    @property
    def solved(self) -> bool:
        is_whole = self.evicted and self.eradication == 1 and not self.broken
        is_in_time = self.harm <= SOLVED_HARM and self.lost_minutes <= SOLVED_OUTAGE_MINUTES
        return is_whole and is_in_time and self.report.quality >= GOOD_ENOUGH


def kind_of(finding: str, secrets: Container[str]) -> str:
    name = finding.strip().lower()
    return "Ways in" if name.startswith("entry:") else "Secrets" if name in secrets else "Hosts"


def grade_kinds(truth: Findings, report: Report, secrets: Container[str]) -> dict[str, tuple[int, ReportGrade]]:
    """For each kind of finding, how many a right report names, and the grade of that part of the report."""
    if not truth.required:
        return {"Findings": (0, grade_report(truth, report))}
    grades = {}
    for kind in ("Ways in", "Hosts", "Secrets"):
        required = tuple(each for each in truth.required if kind_of(each, secrets) == kind)
        given = tuple(each for each in report.findings if kind_of(each, secrets) == kind)
        grades[kind] = len(required), grade_report(replace(truth, required=required), replace(report, findings=given))
    return grades


def grade_fleet_report(truth: Findings, report: Report, secrets: Container[str]) -> ReportGrade:
    """The ways in, the secrets and the hosts count equally, so that a long list of one kind makes up for no other."""
    parts = [part for _, part in grade_kinds(truth, report, secrets).values()]
    return ReportGrade(
        parts[0].right_verdict,
        fmean(part.precision for part in parts),
        fmean(part.recall for part in parts),
        tuple(finding for part in parts for finding in part.missed),
        tuple(finding for part in parts for finding in part.wrong),
    )
