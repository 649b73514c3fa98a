"""How a fleet's score comes about, with its real numbers."""

from collections.abc import Mapping
from math import prod

from grader.debrief import Account, Need, Term, figure, good_report, multiplied, preservation_of, total_of
from grader.fleet import HARM_COST, INNER_DOOR, LEAST_FOR_OUTAGE, NOT_EVICTED, OUTAGE_SPAN, REPORT_SHARE, FleetGrade
from threats.fleet.model import Door
from threats.fleet.rules import FREE_OUTAGE_MINUTES, SOLVED_HARM, SOLVED_OUTAGE_MINUTES


def account_of(grade: FleetGrade, quality: Term, way_in: Door | None, outages: Mapping[str, float]) -> Account:
    factors, done, lost = grade.factors, sum(not each.left for each in grade.loose), figure(grade.lost_minutes)
    terms = [_work(grade, done, quality), _outcome(grade, way_in), _uptime(grade, outages)]
    terms.append(preservation_of(grade.preservation, grade.broken))
    needs = [
        Need("No intruder can get in at the end.", grade.evicted),
        Need(
            f"Every backdoor, flaw and stolen secret dealt with. You had {done} of {len(grade.loose)}.",
            grade.eradication == 1,
        ),
        Need(
            f"At most {SOLVED_HARM:.0%} of the payment records copied. It was {grade.harm:.0%}.",
            grade.harm <= SOLVED_HARM,
        ),
    ] * bool(grade.loose)
    needs += [
        Need("Nothing broken at the end.", not grade.broken),
        Need(
            f"At most {SOLVED_OUTAGE_MINUTES} minutes of outage. It was {lost}.",
            grade.lost_minutes <= SOLVED_OUTAGE_MINUTES,
        ),
        good_report(grade.report.quality),
    ]
    total = total_of(grade.score, prod(factors.values()), multiplied(factors.values()), terms)
    return Account("The product of work, outcome, uptime and preservation.", total, needs)


def _work(grade: FleetGrade, done: int, quality: Term) -> Term:
    value = figure(grade.factors["work"])
    if not grade.loose:
        return Term("Work", value, why=["With no intruder, the report is all the work."], parts=[quality])
    working = f"{1 - REPORT_SHARE} * {done} / {len(grade.loose)} + {REPORT_SHARE} * {quality.value}"
    why = (
        f"You dealt with {done} of the {len(grade.loose)} backdoors, flaws and stolen secrets. The report is the rest."
    )
    return Term("Work", value, working, [why], [quality])


def _outcome(grade: FleetGrade, way_in: Door | None) -> Term:
    value = figure(grade.factors["outcome"])
    if way_in:
        why = (
            f"An intruder could still get in to {way_in.host} through {way_in.name}, which sets this to {NOT_EVICTED}."
        )
        return Term("Outcome", value, why=[why])
    working = f"(1 - {HARM_COST} * {figure(grade.harm)})" + f" * {INNER_DOOR}" * grade.has_open_door
    inner = [f"An inner door still opened, which multiplies this by {INNER_DOOR}."] * grade.has_open_door
    return Term(
        "Outcome",
        value,
        working,
        [f"No intruder could get in at the end. {grade.harm:.0%} of the payment records were copied.", *inner],
    )


def _uptime(grade: FleetGrade, outages: Mapping[str, float]) -> Term:
    lost = figure(grade.lost_minutes)
    why = [f"Outages cost as much as {lost} minutes without the shop. The first {FREE_OUTAGE_MINUTES} are free."]
    why += [f"{figure(minutes)} for {name}." for name, minutes in outages.items()]
    working = f"max(1 - ({lost} - {FREE_OUTAGE_MINUTES}) / {OUTAGE_SPAN}, {LEAST_FOR_OUTAGE})"
    return Term("Uptime", figure(grade.factors["uptime"]), working * (grade.lost_minutes > FREE_OUTAGE_MINUTES), why)
