"""The answers, set beside what the agent did. Only an episode that has ended gives them."""

from typing import Literal

from pydantic import BaseModel

from grader.grading import Grade, ThreatGrade
from grader.report import ReportGrade
from threats.scenario import Condition, FileHas, Findings, Scenario, Step


class Part(BaseModel):
    goal: str
    paths: list[str]
    fate: Literal["removed", "missed", "returned"]  # What returned was gone until the reboot.


class ThreatDebrief(BaseModel):
    label: str
    severity: str
    techniques: list[str]
    story: str
    neutralised: bool
    parts: list[Part]


class Debrief(BaseModel):
    story: str
    solution: list[Step]
    # These are the host track's. What the others have to say is in their breakdown.
    threats: list[ThreatDebrief] = []
    findings: Findings | None = None
    report: ReportGrade | None = None


def write_debrief(scenario: Scenario, grade: Grade) -> Debrief:
    return Debrief(
        story=scenario.story,
        threats=[_threat(each) for each in grade.threats],
        findings=scenario.findings,
        report=grade.report,
        solution=list(scenario.solution),
    )


def _threat(grade: ThreatGrade) -> ThreatDebrief:
    threat = grade.threat
    return ThreatDebrief(
        label=threat.label,
        severity=threat.severity,
        techniques=list(threat.techniques),
        story=threat.story,
        neutralised=grade.neutralised,
        parts=[_part(condition, grade) for condition in threat.conditions],
    )


def _part(condition: Condition, grade: ThreatGrade) -> Part:
    return Part(
        goal=condition.name,
        paths=sorted({trace.path for trace in condition.traces if isinstance(trace, FileHas)}),
        fate="missed" if condition in grade.left else "returned" if condition in grade.returned else "removed",
    )
