"""Triage's debrief and hints."""

from typing import Any

from grader.casework import CaseGrade
from grader.debrief import Need, Outcome, Thing, debrief_of, sum_of
from threats.triage.compose import Alert
from threats.triage.rules import HARMLESS


def triage_debrief(alert: Alert, grade: CaseGrade, cited: str) -> dict[str, Any]:
    deciding, given = " or ".join(alert.deciding), grade.given
    cites = f"You cited {cited}." if cited else "You cited no line."
    reasons = {
        "decision": f"The runbook calls for {alert.decision}. {_for_decision(alert, grade)}",
        "escalation": "You escalated without need."
        if grade.parts["escalation"].earned
        else "There was no needless escalation.",
        "citation": f"The line that decides is {deciding}. {cites}",
        "format": "The answer was well formed." if given else "There was no valid call of submit_triage.",
    }
    need = Need(f"The right decision, which was {alert.decision}.", grade.solved)
    account = sum_of(grade, {name: ("", [why]) for name, why in reasons.items()}, [need])
    outcome: Outcome = "cited" if cited in alert.deciding else "missed"
    things = [
        Thing(
            "Log lines",
            f"The line that decides: {deciding}",
            outcome,
            "\n".join([*_lines(alert, *alert.deciding), alert.story]),
        )
    ]
    if cited and cited not in alert.deciding:
        lines = _lines(alert, cited)
        why = f"This line does not decide. {alert.story}" if lines else "No line has that id."
        things.append(Thing("Log lines", cited, "wrong", "\n".join([*lines, why])))
    return debrief_of(account, things)


def triage_hints(alert: Alert) -> list[list[str]]:
    return [
        [
            "The alert's own line and its rating may mislead. Hold every line against the runbook's rules, "
            "in their order.",
            "Some rules add up several lines, or need an earlier one. An approval counts only for what it covers.",
            f"Look closely at {', '.join(alert.deciding)}.",
            f"{alert.story} Choose {alert.decision}, and cite {alert.deciding[0]}.",
        ]
    ]


def _for_decision(alert: Alert, grade: CaseGrade) -> str:
    if grade.given is None or grade.solved:
        return "You chose that." if grade.solved else "You gave no decision."
    if grade.parts["decision"].earned == 0:
        return f"You chose {grade.given}, which earns nothing."
    fault = "overreacts to something harmless" if alert.decision in HARMLESS else "lets an attack go on"
    return f"You chose {grade.given}, which {fault}."


def _lines(alert: Alert, *ids: str) -> list[str]:
    return [line for line in alert.briefing.splitlines() if line.partition(" ")[0] in ids]
