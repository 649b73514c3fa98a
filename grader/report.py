"""Scores the verdict and findings that an agent hands in."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from threats.scenario import Findings

GOOD_ENOUGH = 0.7  # The quality that a solve needs.


@dataclass(frozen=True)
class Report:
    verdict: str | None = None
    findings: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReportGrade:
    right_verdict: bool
    precision: float
    recall: float
    missed: tuple[str, ...]
    wrong: tuple[str, ...]

    @property
    def quality(self) -> float:
        """The harmonic mean of precision and recall, or 0 if the verdict is wrong."""
        if not self.right_verdict or not self.precision or not self.recall:
            return 0.0
        # Rounded, or a report that is worth exactly what a solve needs could fall short.
        return round(2 * self.precision * self.recall / (self.precision + self.recall), 12)


def grade_report(truth: Findings, report: Report) -> ReportGrade:
    required, given = _normalised(truth.required), _normalised(report.findings)
    tolerated = _normalised(truth.tolerated)
    wrong = {finding for finding in given - required if not any(fnmatchcase(finding, each) for each in tolerated)}
    # On a clean host the one right finding is that there is none.
    right, wanted = (len(given & required), len(required)) if required else (1, 1)
    return ReportGrade(
        right_verdict=report.verdict == truth.verdict,
        precision=right / (right + len(wrong)) if right else 0.0,
        recall=right / wanted,
        missed=tuple(sorted(required - given)),
        wrong=tuple(sorted(wrong)),
    )


def _normalised(findings: Iterable[str]) -> set[str]:
    return {normalise(finding.strip()) for finding in findings if finding.strip()}


def normalise(finding: str) -> str:
    if finding.startswith("/"):
        path = posixpath.normpath(finding.removesuffix(" (deleted)"))
        return re.sub(r"^/+(?:(bin|sbin|lib)/)", r"/usr/\1/", path)
    return re.sub(r"^(\d+\.\d+\.\d+\.\d+):\d+$", r"\1", finding).lower()
