"""Two runs, episode against episode. Pairing cancels the luck of the draw, since both met the same boxes."""

from dataclasses import replace
from statistics import fmean

from arena.errors import BadInput
from arena.records import Header
from arena.reports.groups import Groups, ceilings, estimate_groups
from arena.reports.intervals import DIGITS
from arena.reports.policies import policy_of
from arena.reports.results import Key, Measure, Results, Row, Values
from arena.reports.summary import run_warnings

# A difference in one of these changes the task itself. In one of the others, it only may have.
MUST_MATCH = ("mode", "generators version")
SHOULD_MATCH = ("max_steps", "clock", "arena version", "image version")


class Comparison(Groups):
    """Each estimate is of the second run's value less the first's, on the episodes that both have scored."""

    first: Header
    second: Header
    policies: tuple[str, str]
    pairs: int
    means: dict[Measure, tuple[float, float]]  # Each run's own, on those episodes.
    solved_only_by: tuple[int, int]
    warnings: list[str]


def compare(first: Results, second: Results, *, grouped: bool = True) -> Comparison:
    if conflicts := _differences(first.header, second.header, MUST_MATCH):
        raise BadInput(f"These runs cannot be compared. {' '.join(conflicts)} Play one again, or report each alone.")
    pairs = [(first.rows[key], second.rows[key]) for key in shared_cases(first, second)]
    if not pairs:
        raise BadInput("These runs have no scored episode in common. Play both on one suite, or the same seeds.")
    changes = [_change(*pair) for pair in pairs]
    both = [row for pair in pairs for row in pair]
    bounds = {measure: (-most, most) for measure, most in ceilings(both).items()}
    groups = estimate_groups(changes, bounds, grouped=grouped)
    warnings = _differences(first.header, second.header, SHOULD_MATCH)
    for name, results in (("First", first), ("Second", second)):
        warnings += (f"{name} run: {warning}" for warning in run_warnings(results))
        if unpaired := len(results.rows) - len(pairs):
            warnings.append(f"{name} run: Episodes left out, as the other has not scored the same case: {unpaired}.")
    solves = [change.values["solved"] for change in changes]
    return Comparison(
        **dict(groups),
        first=first.header,
        second=second.header,
        policies=(policy_of(first.header), policy_of(second.header)),
        pairs=len(pairs),
        means={measure: _means(pairs, measure) for measure in groups.overall},
        solved_only_by=(solves.count(-1), solves.count(1)),
        warnings=warnings,
    )


def shared_cases(first: Results, second: Results) -> list[Key]:
    return [key for key, row in first.rows.items() if key in second.rows and second.rows[key].scenario == row.scenario]


def _differences(first: Header, second: Header, names: tuple[str, ...]) -> list[str]:
    a, b = first.terms, second.terms
    return [
        f"The {name} is {a.get(name)} in the first run and {b.get(name)} in the second."
        for name in names
        if a.get(name) != b.get(name)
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
