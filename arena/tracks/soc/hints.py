"""Hints for a SOC incident. A false alarm's begin in the same words as a real one's."""

import json
from collections.abc import Iterator

from arena.tracks.soc.account import SEVERITIES
from grader.soc.casefile import CaseFile
from threats.scenario import Step


def soc_hints(case: CaseFile) -> list[list[str]]:
    return [*_investigation(case), *_response(case)]


def _investigation(case: CaseFile) -> Iterator[list[str]]:
    incident = case.incident
    for evidence, is_found in zip(incident.evidence, case.found(case.examined), strict=True):
        if not is_found:
            lead = (
                "the alert, which examine_alert shows in full"
                if evidence.parent is None
                else "what you have found so far"
            )
            showing = (each for each in incident.solution if evidence.records[0] in each.shows)
            step = next(showing, next((each for each in incident.solution if evidence.key in each.follows), None))
            yield [
                f"There is a lead in {lead}. Which name or address have you not followed yet, "
                "in the logs or in the tickets?",
                f"Follow {evidence.key}. The record is in the source {incident.records[evidence.records[0]].source}.",
                *([f"This shows it:\n{_typed(step)}"] if step else []),
                f"{evidence.finding} The record is {evidence.records[0]}.",
            ]
    if unchecked := [each.value for each in incident.indicators if each.intel not in case.examined]:
        yield [
            "What is known of the outside addresses, domains and hashes that you have met?",
            f"Threat intelligence has a record for each. You have {len(unchecked)} still to look up.",
            f"check_threat_intel {json.dumps({'indicators': unchecked})}",
        ]


def _response(case: CaseFile) -> Iterator[list[str]]:
    truth, calls = case.incident.truth, [step for step in case.incident.solution if step.fixes]

    def typed(*tools: str) -> str:
        return "\n".join(_typed(step) for step in calls if step.tool in tools)

    if not truth.real or (case.severity, case.category) != (truth.severity, truth.category):
        yield [
            "Does an approved ticket, in force today, cover exactly what happened?",
            "Hold each ticket's host, person, dates and work against the records. If none fits, "
            "go down the runbook's severities and categories in order.",
            f"It is {truth.category}, and {truth.severity}, since {SEVERITIES[truth.severity]}.\n"
            + typed("classify_severity", "close_as_false_positive"),
        ]
    if left := sorted(truth.containment - case.contained):
        yield [
            "What does the attacker still hold? The runbook has a measure for each kind of thing.",
            f"You still need {', '.join(dict.fromkeys(measure for measure, _ in left))}.",
            typed("contain_threat"),
        ]
    if truth.teams - case.teams:
        yield [
            "Who else must know?",
            "The runbook goes by the severity, and by whether data was stolen.",
            typed("escalate"),
        ]
    if truth.real:
        yield [
            "End with a report, and give only what you saw.",
            f"It should list {len(truth.affected)} affected, {len(case.incident.indicators)} indicators, "
            f"and a record's id for each of {len(case.incident.evidence)} findings.",
            typed("submit_report"),
        ]


def _typed(step: Step) -> str:
    return f"{step.tool} {json.dumps(dict(step.args))}"
