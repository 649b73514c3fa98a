"""The eleven parts of a SOC score."""

from statistics import fmean
from typing import get_args

from grader.casework import CaseGrade, Part
from grader.soc.casefile import CaseFile
from grader.soc.report import grade_report
from threats.soc.incident import Evidence, Severity

WEIGHTS = {
    "investigation": 20,
    "containment_completeness": 15,
    "indicators": 10,
    "severity": 10,
    "category": 8,
    "report": 8,
    "containment_precision": 7,
    "evidence_chain": 7,
    "efficiency": 5,
    "escalation": 5,
    "phase_discipline": 5,
}
UNREPORTED = 0.3  # Credit for evidence that was shown but not reported. It is low, so paging through logs pays little.
ADJACENT_SEVERITY = 0.3
WRONG_TARGET = 0.5  # Each wrong target cancels this much of a right one, so containing everything does not pay.
QUICK_SHARE = 0.6
GOOD_REPORT = 0.7


def quick_steps(max_steps: int) -> int:
    """The most that still earn all of `efficiency`."""
    return int(round(QUICK_SHARE * max_steps, 6))


def severity_gap(case: CaseFile) -> int | None:
    levels = get_args(Severity)
    return abs(levels.index(case.severity) - levels.index(case.incident.truth.severity)) if case.severity else None


class Marks:
    """The figures that the parts are made of. The debrief shows them too."""

    def __init__(self, case: CaseFile) -> None:
        incident, truth = case.incident, case.incident.truth
        self.report = report = grade_report(case)
        self.known = case.examined | report.credited
        found, cited = case.found(self.known), case.found(report.credited)
        self.credit = [
            1 if is_cited else UNREPORTED * is_found for is_found, is_cited in zip(found, cited, strict=True)
        ]
        self.chained = [each * _is_chained(incident.evidence, found, at) for at, each in enumerate(self.credit)]
        self.investigation = fmean(self.credit)
        self.right_call = case.category is not None and truth.real == (case.category != "false_positive")
        # Closing a false alarm lists no indicators, so there they are credited by the investigation's score.
        unreported = UNREPORTED if truth.real else self.investigation
        self.indicators = [
            (each.value in report.credited or unreported) * (fact in self.known)
            for each in incident.indicators
            for fact in (each.value, each.intel)
        ]
        self.right, self.wrong = len(case.contained & truth.containment), len(case.wrong_targets)
        if truth.containment:
            self.completeness = max(self.right - WRONG_TARGET * self.wrong, 0) / len(truth.containment)
        else:  # With nothing to contain, doing nothing earns credit only as far as the agent investigated.
            self.completeness = self.investigation * self.right_call * (not self.wrong)
        self.progress = self.investigation * self.completeness * self.right_call
        self.severity = {0: 1.0, 1: ADJACENT_SEVERITY * self.right_call}.get(severity_gap(case), 0.0)  # type: ignore[arg-type]
        self.phases = [case.investigated_first, not case.acted_unclassified, bool(case.report)]


def grade_incident(case: CaseFile, share_of_steps: float) -> CaseGrade:
    incident, truth, marks = case.incident, case.incident.truth, Marks(case)
    report, credit, progress, teams = marks.report, marks.credit, marks.progress, case.teams | truth.teams
    shares = {
        "investigation": marks.investigation,
        "containment_completeness": marks.completeness,
        "indicators": fmean(marks.indicators),
        "severity": marks.severity,
        "category": case.category == truth.category,
        "report": report.quality,
        "containment_precision": progress * (marks.right / (marks.right + marks.wrong) if marks.wrong else 1),
        "evidence_chain": fmean(marks.chained),
        "efficiency": progress * (case.report is not None) * min(1 - (share_of_steps - QUICK_SHARE), 1),
        "escalation": len(case.teams & truth.teams) / len(teams) if teams else progress,
        "phase_discipline": progress * fmean(marks.phases),
    }
    indicators = incident.indicators
    findings = zip(incident.evidence, credit, strict=True)
    missed = [f"{'citing: ' if earned else ''}{evidence.finding}" for evidence, earned in findings if earned < 1]
    missed += [f"reporting {each.value}" for each in indicators if truth.real and each.value not in report.credited]
    missed += [f"checking {each.value} in threat intelligence" for each in indicators if each.intel not in marks.known]
    missed += sorted(" ".join(each) for each in truth.containment - case.contained)
    missed += sorted(f"escalate to {team}" for team in truth.teams - case.teams)
    mistakes = [f"severity {case.severity}, where it was {truth.severity}"] if severity_gap(case) else []
    mistakes += sorted(" ".join(each) for each in case.wrong_targets)
    mistakes += sorted(f"escalate to {team}" for team in case.teams - truth.teams)
    decisions = ("containment_completeness", "severity", "category", "escalation") if truth.real else ("category",)
    return CaseGrade(
        parts={name: Part(weight * shares[name], weight) for name, weight in WEIGHTS.items()},
        solved=all(shares[name] == 1 or (name == "escalation" and not teams) for name in decisions)
        and not mistakes
        and report.quality >= GOOD_REPORT,
        truth=truth.category,
        given=case.category,
        missed=missed,
        wrong=mistakes + [f"reported {fact}" for fact in report.wrong],
    )


def _is_chained(evidence: tuple[Evidence, ...], found: list[bool], number: int | None) -> bool:
    """Whether a finding, and every one that leads to it from the alert, was found."""
    return number is None or (found[number] and _is_chained(evidence, found, evidence[number].parent))
