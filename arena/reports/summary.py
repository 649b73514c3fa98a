"""The report on one run."""

from collections.abc import Iterator

from arena.reports.groups import Groups, ceilings, estimate_groups
from arena.reports.results import Results
from arena.runs.records import Header
from threats.suites import SUITES


class Summary(Groups):
    run: Header
    scored: int
    errors: int
    coverage: float | None  # The share of its suite that the run has scored.
    warnings: list[str]


def summarise(results: Results) -> Summary:
    rows, suite = list(results.rows.values()), results.header.suite
    bounds = {measure: (0.0, ceiling) for measure, ceiling in ceilings(rows).items()}
    return Summary(
        **dict(estimate_groups(rows, bounds)),
        run=results.header,
        scored=len(rows),
        errors=results.errors,
        coverage=(len(rows) - _strays(results)) / suite.episodes if suite else None,
        warnings=list(run_warnings(results)),
    )


def run_warnings(results: Results) -> Iterator[str]:
    if results.cut_short:
        yield "The file's last line is cut short, and is left out."
    if results.errors:
        yield f"Episodes that ended in an error, and count in no figure: {results.errors}."
    if suite := results.header.suite:
        strays = _strays(results)
        if strays:
            yield f"This is no result for {suite}. Episodes from outside that suite: {strays}."
        if (scored := len(results.rows) - strays) < suite.episodes:
            yield f"Only {scored} of the {suite.episodes} episodes of {suite} are scored. Resume the run first."


def _strays(results: Results) -> int:
    """Only today's version of a suite can be checked."""
    tag = results.header.suite
    suite = SUITES.get(tag.name) if tag else None
    if not tag or not suite or suite.version != tag.version:
        return 0
    seeds = suite.seeds
    return sum(seed not in seeds.get(task, ()) for task, seed in results.rows)
