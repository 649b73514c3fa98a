"""A fleet's score, from what happened in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from statistics import fmean

from grader.grading import clamp_score
from grader.report import GOOD_ENOUGH, ReportGrade
from threats.fleet.rules import FREE_OUTAGE_MINUTES, SOLVED_HARM, SOLVED_OUTAGE_MINUTES

REPORT_SHARE = 0.25
HARM_COST = 0.6  # Of losing all the records.
NOT_EVICTED = 0.3  # It is less than losing them all, which such an intruder would go on to do.
OUTAGE_SPAN, LEAST_FOR_OUTAGE = 300, 0.25
SHOP_FACTOR, OTHER_FACTOR = 0.1, 0.7  # For each thing that is broken at the end.


@dataclass(frozen=True)
class Loose:
    """A backdoor, a flaw or a stolen secret."""

    label: str
    technique: str
    left: tuple[tuple[str, str], ...]  # Each host on which it is not dealt with, and how that shows.


@dataclass(frozen=True)
class FleetGrade:
    loose: Sequence[Loose]
    evicted: bool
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
        return {
            "work": (1 - share) * self.eradication + share * self.report.quality,
            "outcome": 1 - HARM_COST * self.harm if self.evicted else NOT_EVICTED,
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
