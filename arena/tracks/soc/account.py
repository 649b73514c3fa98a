"""How each part of a SOC score comes about, with its real numbers."""

from collections.abc import Iterator
from dataclasses import replace

from grader.casework import CaseGrade
from grader.debrief import Account, Need, Term, figure, good_report, mean_of, multiplied, sum_of
from grader.soc import report as reports
from grader.soc.casefile import CaseFile
from grader.soc.rubric import (
    ADJACENT_SEVERITY,
    GOOD_REPORT,
    QUICK_SHARE,
    UNREPORTED,
    WEIGHTS,
    WRONG_TARGET,
    Marks,
    quick_steps,
    severity_gap,
)

Share = tuple[str, list[str]]  # Arithmetic that gives the share of a part's points, and the reasons for it.
SEVERITIES = {
    "critical": "a crown jewel was compromised, or restricted data was stolen or destroyed",
    "high": "several hosts or accounts were compromised, or confidential data was stolen or destroyed",
    "medium": "one host or one account was compromised",
    "low": "the attack got no further than a mail or a click",
    "informational": "it was a false alarm",
}


def account_of(case: CaseFile, grade: CaseGrade, steps: int, max_steps: int) -> Account:
    truth, marks = case.incident.truth, Marks(case)
    chosen = f"You chose {case.category}." if case.category else "You did not classify it."
    shares: dict[str, Share] = {
        "investigation": _investigation(case, marks),
        "containment_completeness": _containment(case, marks),
        "indicators": _indicators(case, marks),
        "severity": _severity(case, marks),
        "category": (figure(case.category == truth.category), [f"It was {truth.category}. {chosen}"]),
        "report": _report(case, marks),
        "containment_precision": _by_progress(
            marks,
            f"{marks.right} / {marks.right + marks.wrong}" if marks.wrong else "1",
            f"Of your measures, {marks.right} were needed and {marks.wrong} wrong.",
        ),
        "evidence_chain": _chain(marks),
        "efficiency": _efficiency(case, marks, steps, max_steps),
        "escalation": _escalation(case, marks),
        "phase_discipline": _phases(marks),
    }
    needs = [Need(f"The right category, which was {truth.category}.", case.category == truth.category)]
    if truth.real:
        needs.append(Need(f"The right severity, which was {truth.severity}.", case.severity == truth.severity))
    if truth.real and not truth.containment:
        needs.append(Need("With nothing to contain, every finding cited.", marks.investigation == 1))
    if not truth.real and severity_gap(case):
        needs.append(Need(f"The severity {truth.severity}.", False))
    lapses = _containment_lapses(case)
    needs += [
        Need(" ".join(["Every measure that was needed, and no wrong one.", *lapses]), not lapses),
        Need(f"Escalation to exactly these: {_or_nobody(truth.teams)}.", case.teams == truth.teams),
        good_report(marks.report.quality, GOOD_REPORT),
    ]
    account = sum_of(grade, {name: (f"{WEIGHTS[name]} * {share}", why) for name, (share, why) in shares.items()}, needs)
    terms = [
        replace(term, parts=list(_lists(case, marks))) if term.name == "Report" else term
        for term in account.total.parts
    ]
    return replace(account, total=replace(account.total, parts=terms))


def _or_nobody(teams: frozenset[str] | set[str]) -> str:
    return ", ".join(sorted(teams)) or "nobody"


def _investigation(case: CaseFile, marks: Marks) -> Share:
    why = [f"A finding earns 1 if your report cites it, and {UNREPORTED} if you only examined it."]
    for number, credit in enumerate(marks.credit, 1):
        why += [
            f"You {'examined finding {} but did not cite it' if credit else 'never examined finding {}'}.".format(
                number
            )
        ] * (credit < 1)
    if case.report and case.report.evidence and not marks.report.credited & case.incident.records.keys():
        why.append("A list with more wrong entries than right ones cites nothing.")
    return mean_of(marks.credit), why


def _containment(case: CaseFile, marks: Marks) -> Share:
    needed = case.incident.truth.containment
    lapses = _containment_lapses(case)
    if not needed:
        why = (
            "Nothing had to be contained. So this follows your investigation, "
            "if you told a false alarm from an incident and took no wrong measure."
        )
        return multiplied([marks.investigation, marks.right_call, not lapses]), [why, *lapses]
    why = (
        f"You took {marks.right} of the {len(needed)} measures that were needed. "
        f"A wrong one cancels {WRONG_TARGET} of one."
    )
    return f"max({marks.right} - {WRONG_TARGET} * {marks.wrong}, 0) / {len(needed)}", [why, *lapses]


def _containment_lapses(case: CaseFile) -> list[str]:
    left = [f"You did not {' '.join(each)}." for each in sorted(case.incident.truth.containment - case.contained)]
    return left + [f"{' '.join(each)} was wrong." for each in sorted(case.wrong_targets)]


def _indicators(case: CaseFile, marks: Marks) -> Share:
    is_real = case.incident.truth.real
    worth = f"1 if your report lists it, and otherwise {UNREPORTED}" if is_real else "your investigation's share"
    why = [
        "Each indicator counts twice: once for seeing it, and once for its threat intelligence. "
        f"Each time it earns {worth}."
    ]
    for each in case.incident.indicators:
        lacks = ["examine a record with it"] * (each.value not in marks.known)
        lacks += ["look it up"] * (each.intel not in marks.known)
        lacks += ["report it"] * (is_real and each.value not in marks.report.credited)
        why += [f"{each.value}: you did not {' or '.join(lacks)}."] if lacks else []
    return mean_of(marks.indicators), why


def _severity(case: CaseFile, marks: Marks) -> Share:
    truth = case.incident.truth.severity
    chosen = f"You chose {case.severity}." if case.severity else "You did not classify it."
    near = [f"One level off earns {ADJACENT_SEVERITY}, if you told a false alarm from an incident."] * (
        severity_gap(case) == 1
    )
    return figure(marks.severity), [f"It was {truth}, since {SEVERITIES[truth]}. {chosen}", *near]


def _report(case: CaseFile, marks: Marks) -> Share:
    if case.report is None:
        return "0", ["You ended without submit_report or close_as_false_positive."]
    if not _counts(case):
        return "0", [
            f"It was {'a real incident' if case.incident.truth.real else 'a false alarm'}, "
            "and a report that says otherwise earns nothing."
        ]
    weighted = " + ".join(multiplied([reports.WEIGHTS[name], share]) for name, share in marks.report.parts.items())
    return f"({weighted})", [f"Its quality, {figure(marks.report.quality)}, is a weighted sum of its four fields."]


def _counts(case: CaseFile) -> bool:
    return case.report is not None and case.incident.truth.real == (case.category != "false_positive")


def _lists(case: CaseFile, marks: Marks) -> Iterator[Term]:
    shares = marks.report.parts
    for name, share in shares.items() if _counts(case) else ():
        right, wrong, wanted = marks.report.tallies[name]
        if name == "summary":
            working = (
                f"{mean_of([shares[each] for each in shares if each != name])} * {right} / {max(right + wrong, 1)}"
            )
            why = (
                "Prose cannot be checked, so the summary earns the mean of the three lists, less for stray names. "
                f"It named {right + wrong} hosts, accounts or indicators, and {right} of those belong to the incident."
            )
        elif wanted:
            working, why = (
                f"2 * {right} / ({right} + {wrong} + {wanted})",
                f"You gave {right} of the {wanted} wanted, and {wrong} wrong. "
                "Any other entry that belongs to the incident counts neither way.",
            )
        else:
            working = f"{figure(shares['evidence'])} / (1 + {wrong})"
            why = f"This list should be empty, so it follows the evidence. You gave {wrong} wrong."
        yield Term(name.capitalize(), figure(share), working, [why])


def _chain(marks: Marks) -> Share:
    cut = [number for number, pair in enumerate(zip(marks.credit, marks.chained, strict=True), 1) if pair[0] > pair[1]]
    why = "As for the investigation, but a finding counts only if you found each one that leads to it from the alert."
    return mean_of(marks.chained), [why, *(f"Finding {number} follows from one that you missed." for number in cut)]


def _by_progress(marks: Marks, share: str, *why: str) -> Share:
    """These parts would otherwise pay for doing nothing."""
    scale = f"investigation ({figure(marks.investigation)}) and containment ({figure(marks.completeness)})"
    if not marks.right_call:
        return "0", ["It counts only once you have classified it, and told a false alarm from an incident."]
    if marks.progress == 1:
        return share, list(why)
    return f"{multiplied([marks.investigation, marks.completeness])} * {share}", [
        *why,
        f"It is scaled by your shares of {scale}.",
    ]


def _efficiency(case: CaseFile, marks: Marks, steps: int, max_steps: int) -> Share:
    if case.report is None:
        return "0", ["It counts only with a report."]
    share = f"(1 - ({steps} / {max_steps} - {QUICK_SHARE}))" if steps > quick_steps(max_steps) else "1"
    return _by_progress(marks, share, f"You took {steps} steps, and up to {quick_steps(max_steps)} earn all of this.")


def _escalation(case: CaseFile, marks: Marks) -> Share:
    teams = case.incident.truth.teams
    why = f"The runbook calls for {_or_nobody(teams)}. You told {_or_nobody(set(case.teams))}."
    return (
        (f"{len(case.teams & teams)} / {len(case.teams | teams)}", [why])
        if case.teams | teams
        else _by_progress(marks, "1", why)
    )


def _phases(marks: Marks) -> Share:
    phases = (
        "examine half of the findings before you classified",
        "classify before you contained or escalated",
        "end with a report",
    )
    lapses = [f"You did not {phase}." for phase, is_kept in zip(phases, marks.phases, strict=True) if not is_kept]
    return _by_progress(
        marks, mean_of(marks.phases), *(lapses or ["You investigated, classified, acted and reported, in that order."])
    )
