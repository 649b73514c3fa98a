"""A host's answers, set beside what the agent did."""

from dataclasses import asdict
from typing import Any

from grader.grading import Grade, ThreatGrade
from threats.scenario import Condition, FileHas, Scenario


def write_debrief(scenario: Scenario, grade: Grade) -> dict[str, Any]:
    threats = [
        {"story": each.threat.story, "parts": [_part(condition, each) for condition in each.threat.conditions]}
        for each in grade.threats
    ]
    return {"threats": threats, "findings": scenario.findings and asdict(scenario.findings)}


def _part(condition: Condition, grade: ThreatGrade) -> dict[str, Any]:
    return {
        "goal": condition.name,
        "paths": sorted({trace.path for trace in condition.traces if isinstance(trace, FileHas)}),
        "fate": "missed" if condition in grade.left else "returned" if condition in grade.returned else "removed",
    }
