"""Two runs, episode against episode. Pairing cancels the luck of the draw, since both met the same boxes."""

from dataclasses import replace
from statistics import fmean

from arena.errors import BadInput
from arena.records import Header
from arena.reports.differences import Differences, between_episodes, described, differences
from arena.reports.groups import Groups, ceilings, estimate_groups
from arena.reports.intervals import DIGITS
from arena.reports.mishaps import GroupedMishaps, grouped_mishaps
from arena.reports.policies import policy_of
from arena.reports.results import Measure, Results, Row, Values
from arena.reports.summary import modes, run_warnings, splits
from arena.runs.attempts import Key
from arena.wire import Mode
from threats.splits import Split

MUST_MATCH = ("mode", "generators version")  # A difference in one of these changes the task itself.


class Comparison(Groups):
    """Each estimate is of the second run's value less the first's, on the episodes that both have scored."""

    first: Header
    second: Header
    policies: tuple[str, str]
    differences: Differences
    mishaps: tuple[GroupedMishaps, GroupedMishaps]  # Of each whole run.
    pairs: int
    splits: dict[Split, int]
    modes: list[Mode]
    means: dict[Measure, tuple[float, float]]  # Each run's own, on those episodes.
    solved_only_by: tuple[int, int]
    warnings: list[str]


def compare(first: Results, second: Results, *, grouped: bool = True) -> Comparison:
    of_one_case = [(row, second.rows[key]) for key, row in first.rows.items() if key in second.rows]
    if not of_one_case:
        raise BadInput("These runs have no scored episode in common. Play both on one suite, or the same seeds.")
    if not (shared := shared_cases(first, second)):
        conflicts = described(
            {name: each for name, each in between_episodes(of_one_case).items() if name in MUST_MATCH}
        )
        raise BadInput(f"These runs cannot be compared. {' '.join(conflicts)} Play one again, or report each alone.")
    pairs = [(first.rows[key], second.rows[key]) for key in shared]
    changes = [_change(*pair) for pair in pairs]
    both = [row for pair in pairs for row in pair]
    bounds = {measure: (-most, most) for measure, most in ceilings(both).items()}
    groups = estimate_groups(changes, bounds, grouped=grouped)
    unlike = differences(first.header, second.header, of_one_case)
    warnings = list(described(unlike))
    if left_out := len(of_one_case) - len(pairs):
        warnings.append(f"Episodes left out, as they differ in {' or '.join(MUST_MATCH)}: {left_out}.")
    for name, results in (("First", first), ("Second", second)):
        warnings += (f"{name} run: {warning}" for warning in run_warnings(results))
        if unpaired := len(results.rows) - len(of_one_case):
            warnings.append(f"{name} run: Episodes left out, as the other has not scored the same case: {unpaired}.")
    solves = [change.values["solved"] for change in changes]
    return Comparison(
        **dict(groups),
        first=first.header,
        second=second.header,
        policies=(policy_of(first.header), policy_of(second.header)),
        differences=unlike,
        mishaps=(grouped_mishaps(first), grouped_mishaps(second)),
        pairs=len(pairs),
        splits=splits(shared, first),
        modes=modes(both),
        means={measure: _means(pairs, measure) for measure in groups.overall},
        solved_only_by=(solves.count(-1), solves.count(1)),
        warnings=warnings,
    )


def shared_cases(first: Results, second: Results) -> list[Key]:
    return [
        key
        for key, row in first.rows.items()
        if key in second.rows and all(second.rows[key].terms[name] == row.terms[name] for name in MUST_MATCH)
    ]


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
