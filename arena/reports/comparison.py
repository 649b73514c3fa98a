"""Two runs, case against case. Pairing cancels the luck of the draw, since both met the same boxes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from arena.errors import BadInput
from arena.records import Header
from arena.reports.differences import Differences, between_episodes, described, differences
from arena.reports.formats import Measure
from arena.reports.groups import Groups, ceilings, estimate_groups
from arena.reports.intervals import DIGITS
from arena.reports.mishaps import GroupedMishaps, grouped_mishaps
from arena.reports.policies import policy_of
from arena.reports.results import Results, Row, Values
from arena.reports.summary import modes, run_warnings, splits
from arena.runs.attempts import Case
from arena.wire import Mode
from threats.splits import Split

MUST_MATCH = ("mode", "generators version")  # A difference in one of these changes the task itself.


class Comparison(Groups):
    """Each estimate is of the second run's value less the first's, on the cases that both have scored."""

    first: Header
    second: Header
    policies: tuple[str, str]
    differences: Differences
    mishaps: tuple[GroupedMishaps, GroupedMishaps]  # Of each whole run.
    pairs: int
    splits: dict[Split, int]
    modes: list[Mode]
    means: dict[Measure, tuple[float, float]]  # Each run's own, on those cases.
    solved_only_by: tuple[int, int]  # Cases that one run solved at least once, and the other never.
    warnings: list[str]


def compare(first: Results, second: Results, *, grouped: bool = True) -> Comparison:
    a, b = case_rows(first), case_rows(second)
    of_one_case = [(row, b[case]) for case, row in a.items() if case in b]
    if not of_one_case:
        raise BadInput("These runs have no scored episode in common. Play both on one suite, or the same seeds.")
    if not (pairs := [pair for pair in of_one_case if _is_one_task(*pair)]):
        conflicts = described(
            {name: each for name, each in between_episodes(of_one_case).items() if name in MUST_MATCH}
        )
        raise BadInput(f"These runs cannot be compared. {' '.join(conflicts)} Play one again, or report each alone.")
    changes = [_change(*pair) for pair in pairs]
    shared = {row.case for row, _ in pairs}
    played = [row for results in (first, second) for row in results.rows.values() if row.case in shared]
    bounds = {measure: (-most, most) for measure, most in ceilings(played).items()}
    groups = estimate_groups(changes, bounds, grouped=grouped)
    unlike = differences(first.header, second.header, of_one_case)
    warnings = list(described(unlike))
    unit = "Cases" if max(first.header.repeats, second.header.repeats) > 1 else "Episodes"
    if left_out := len(of_one_case) - len(pairs):
        warnings.append(f"{unit} left out, as they differ in {' or '.join(MUST_MATCH)}: {left_out}.")
    for name, results, cases in (("First", first, a), ("Second", second, b)):
        warnings += (f"{name} run: {warning}" for warning in run_warnings(results))
        if unpaired := len(cases) - len(of_one_case):
            warnings.append(f"{name} run: {unit} left out, as the other has not scored the same case: {unpaired}.")
    solves = [(one.values["solved"] > 0, other.values["solved"] > 0) for one, other in pairs]
    return Comparison(
        **dict(groups),
        first=first.header,
        second=second.header,
        policies=(policy_of(first.header), policy_of(second.header)),
        differences=unlike,
        mishaps=(grouped_mishaps(first), grouped_mishaps(second)),
        pairs=len(pairs),
        splits=splits(row for row, _ in pairs),
        modes=modes(played),
        means={measure: _means(pairs, measure) for measure in groups.overall},
        solved_only_by=(solves.count((True, False)), solves.count((False, True))),
        warnings=warnings,
    )


def shared_cases(first: Results, second: Results) -> dict[Case, tuple[Row, Row]]:
    a, b = case_rows(first), case_rows(second)
    return {case: (row, b[case]) for case, row in a.items() if case in b and _is_one_task(row, b[case])}


def case_rows(results: Results) -> dict[Case, Row]:
    """With the mean of each case's repeats, so that the two runs need not have as many."""
    by_case = defaultdict(list)
    for row in results.rows.values():
        by_case[row.case].append(row)
    return {case: _merged(rows) if rows[1:] else rows[0] for case, rows in by_case.items()}


def _merged(rows: Sequence[Row]) -> Row:
    techniques = dict.fromkeys(name for row in rows for name in row.by_technique)
    by_technique = {name: _mean([row.by_technique.get(name, {}) for row in rows]) for name in techniques}
    return replace(rows[0], values=_mean([row.values for row in rows]), by_technique=by_technique)


def _mean(repeats: Sequence[Values]) -> Values:
    measures = dict.fromkeys(measure for values in repeats for measure in values)
    return {measure: fmean(values[measure] for values in repeats if measure in values) for measure in measures}


def _is_one_task(first: Row, second: Row) -> bool:
    return all(first.terms[name] == second.terms[name] for name in MUST_MATCH)


def _change(first: Row, second: Row) -> Row:
    by_technique = {
        technique: _less(values, first.by_technique[technique])
        for technique, values in second.by_technique.items()
        if technique in first.by_technique
    }
    return replace(second, values=_less(second.values, first.values), by_technique=by_technique)


def _less(values: Values, others: Values) -> Values:
    return {measure: value - others[measure] for measure, value in values.items() if measure in others}


def _means(pairs: list[tuple[Row, Row]], measure: Measure) -> tuple[float, float]:
    found = [(a.values[measure], b.values[measure]) for a, b in pairs if measure in a.values and measure in b.values]
    first, second = (round(fmean(side), DIGITS) for side in zip(*found, strict=True))
    return first, second
