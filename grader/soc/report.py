"""Judges a report on the facts that the agent really saw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.casework import words_in
from grader.soc.casefile import CaseFile

WEIGHTS = {"summary": 0.1, "affected": 0.2, "indicators": 0.3, "evidence": 0.4}


class Tally(NamedTuple):
    right: int
    wrong: int
    wanted: int

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.right + self.wrong + self.wanted) if self.right else 0.0


@dataclass(frozen=True)
class ReportGrade:
    parts: dict[str, float]
    credited: set[str]  # The correct entries, except from lists that have more wrong entries than correct ones.
    wrong: list[str]
    # For each list, its right and wrong entries, and how many a right report has. For the summary, its names.
    tallies: dict[str, Tally]

    @property
    def quality(self) -> float:
        return sum(WEIGHTS[name] * share for name, share in self.parts.items())


def grade_report(case: CaseFile) -> ReportGrade:
    incident, report = case.incident, case.report
    if report is None:
        return ReportGrade(dict.fromkeys(WEIGHTS, 0.0), set(), [], {})
    truth = incident.truth
    sound = truth.involved & case.seen
    given = {name: case.usual(getattr(report, name)) for name in ("affected", "indicators", "evidence")}
    kinds = {
        "affected": incident.names.keys() - {each.value for each in incident.indicators},
        "indicators": incident.names,
        "evidence": incident.records,
    }
    wrong = {name: facts - sound.intersection(kinds[name]) for name, facts in given.items()}
    wanted: dict[str, Sequence[Collection[str]]] = {
        "affected": [[name] for name in truth.affected],
        "indicators": [[each.value] for each in incident.indicators],
        "evidence": [each.records for each in incident.evidence],
    }
    tallies = {name: _tally(wanted[name], given[name] - wrong[name], len(wrong[name])) for name in given}
    parts = {name: tally.f1 for name, tally in tallies.items()}
    # A list that should be empty takes the evidence's score, so that an empty report earns nothing.
    for name in ["affected", "indicators"] if not truth.real else [] if truth.affected else ["affected"]:
        tallies[name] = Tally(0, len(wrong[name]), 0)
        parts[name] = parts["evidence"] / (1 + len(wrong[name]))
    # Prose cannot be checked, so it earns the lists' mean times the share of its names that were seen and are relevant.
    mentioned = case.usual(words_in(report.summary) & incident.names.keys())
    relevant = mentioned & case.seen & (truth.named | truth.involved)
    parts["summary"] = sum(parts.values()) / len(parts) * len(relevant) / max(len(mentioned), 1)
    tallies["summary"] = Tally(len(relevant), len(mentioned - relevant), 0)
    if truth.real != (case.category != "false_positive"):
        parts = dict.fromkeys(parts, 0.0)
    correct = {fact for name in given if len(given[name]) >= 2 * len(wrong[name]) for fact in given[name] - wrong[name]}
    return ReportGrade({name: parts[name] for name in WEIGHTS}, correct, sorted(set().union(*wrong.values())), tallies)


def _tally(wanted: Sequence[Collection[str]], given: set[str], wrong: int) -> Tally:
    return Tally(sum(not given.isdisjoint(ways) for ways in wanted), wrong, len(wanted))
