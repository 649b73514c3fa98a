"""A SOC incident's debrief: each finding, indicator and measure, and each wrong entry of the report."""

from collections.abc import Iterator

from grader.debrief import Outcome, Thing
from grader.soc.casefile import CaseFile
from grader.soc.rubric import Marks
from threats.soc.incident import Containment, Incident, Measure

MEASURES: dict[Measure, str] = {
    "isolate_host": "a host on which hostile code ran or the attacker worked",
    "block_ip": "an outside address that the attacker used, and that no colleague relies on",
    "disable_account": "an account that the attacker logged in with, or owns",
    "quarantine_file": "a hostile program, or one that loads it",
    "revoke_sessions": "an account that the attacker logged in with from outside",
}


def story_of(incident: Incident) -> list[str]:
    truth = incident.truth
    ending = f"It was {truth.category}, of {truth.severity} severity." if truth.real else "It was a false alarm."
    return [ending, *(f"{number}. {each.finding}" for number, each in enumerate(incident.evidence, 1))]


def things_of(case: CaseFile) -> Iterator[Thing]:
    incident, truth, marks = case.incident, case.incident.truth, Marks(case)
    outcome: Outcome
    for number, (evidence, credit) in enumerate(zip(incident.evidence, marks.credit, strict=True), 1):
        outcome = "cited" if credit == 1 else "seen, not cited" if credit else "missed"
        lead = "The alert" if evidence.parent is None else f"Finding {evidence.parent + 1}"
        citing = f"To cite it, give the id of a record that shows this very fact, such as {evidence.records[0]}."
        origin = f"{lead} gives the lead, {evidence.key}. {citing}"
        yield Thing("Findings", f"{number}. {evidence.finding}", outcome, origin, [], evidence.records, [evidence.key])
    for each in incident.indicators:
        is_listed = each.value in (marks.report.credited if truth.real else marks.known)
        outcome = "missed" if not is_listed else "done" if each.intel in marks.known else "not looked up"
        what = (
            "The attacker used it. It had to be looked up in threat intelligence, and reported."
            if truth.real
            else "It was part of the approved work. It had to be looked up in threat intelligence."
        )
        yield Thing(
            "Indicators", each.value, outcome, what, _findings_about(incident, each.value), [each.value, each.intel]
        )
    for measure in sorted(truth.containment):
        outcome = "done" if measure in case.contained else "not done"
        yield _measure(incident, measure, outcome, f"It is {MEASURES[measure[0]]}.")
    for measure in sorted(case.wrong_targets):
        why = (
            f"This measure is for {MEASURES[measure[0]]}, and this was not one."
            if truth.real
            else "It was a false alarm, so nothing had to be contained."
        )
        yield _measure(incident, measure, "wrong", why)
    for name in sorted(truth.affected):
        outcome = "reported" if name in marks.report.credited else "missed"
        what = "It was compromised, so it belongs under affected."
        yield Thing("Your report", name, outcome, what, _findings_about(incident, name), [name])
    for fact in marks.report.wrong:
        yield Thing("Your report", fact, "wrong", _why_wrong(case, fact), clues=[fact])


def _measure(incident: Incident, measure: Containment, outcome: Outcome, what: str) -> Thing:
    target = measure[1]
    return Thing("Containment", " ".join(measure), outcome, what, _findings_about(incident, target), [target])


def _findings_about(incident: Incident, name: str) -> list[str]:
    return [
        f"Finding {number}: {each.finding}"
        for number, each in enumerate(incident.evidence, 1)
        if any(
            incident.names.get(value) == name for record in each.records for value in incident.records[record].values
        )
    ]


def _why_wrong(case: CaseFile, fact: str) -> str:
    incident = case.incident
    if fact not in incident.names and fact not in incident.records:
        return "No host, account, address, file or record has that name. Give one bare name or id in each entry."
    if fact not in incident.truth.involved:
        return "It belongs to a bystander or to the day's other work, and not to this alert's incident."
    if fact not in case.seen:
        return "It is part of the incident, but no output had shown it to you."
    return (
        "It is in the wrong list. Hosts and accounts go under affected, ids under evidence, the rest under indicators."
    )
