"""Grades a triage decision. Its parts add up to the reward."""

from grader.casework import CaseGrade, Part
from threats.triage.compose import Alert
from threats.triage.rules import HARMLESS, Decision

PARTS = ("decision", "escalation", "citation", "format")
RIGHT, MISSED, OVERREACTED, NEEDLESS_ESCALATION, CITATION, BAD_FORMAT = 1.0, -1.0, -0.3, -0.05, 0.1, -0.1


def grade_triage(alert: Alert, given: Decision | None, cited: str) -> CaseGrade:
    """`given` is None when the answer was malformed."""
    right, cites = given == alert.decision, cited in alert.deciding
    parts = (
        Part(_for_decision(alert.decision, given) if given else 0, RIGHT),
        Part(NEEDLESS_ESCALATION if given == "escalate" and not right else 0, 0),
        Part(CITATION * cites, CITATION),
        Part(0 if given else BAD_FORMAT, 0),
    )
    missed = [] if right and cites else [alert.story]
    wrong = [f"cited {cited}"] if given and not cites else []
    return CaseGrade(dict(zip(PARTS, parts, strict=True)), right, alert.decision, given, missed, wrong)


def _for_decision(truth: Decision, given: Decision) -> float:
    if given == truth:
        return RIGHT
    if truth in HARMLESS:
        return 0 if given == "dismiss" else OVERREACTED
    return MISSED if given in HARMLESS else 0
