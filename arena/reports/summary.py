"""The report on one run."""

from collections.abc import Iterable, Iterator

from arena.records import Header
from arena.reports.classes import Classes, classes_by_track
from arena.reports.groups import Groups, ceilings, estimate_groups
from arena.reports.policies import policy_of
from arena.reports.results import Key, Results
from threats.suites import SUITES

NAMED_CASES = 5


class Summary(Groups):
    run: Header
    policy: str
    scored: int
    errors: int
    abandoned: list[str]  # Cases, such as `T01 seed 0`, that count at the floor.
    repeated: list[str]  # Cases that were played more than once.
    coverage: float | None  # The share of its suite that the run has scored.
    classes: dict[str, Classes]  # By track.
    warnings: list[str]


def summarise(results: Results) -> Summary:
    rows = list(results.rows.values())
    bounds = {measure: (0.0, ceiling) for measure, ceiling in ceilings(rows).items()}
    return Summary(
        **dict(estimate_groups(rows, bounds)),
        run=results.header,
        policy=policy_of(results.header),
        scored=len(rows),
        errors=results.errors,
        abandoned=_abandoned(results),
        repeated=_named(results.repeated),
        coverage=coverage(results),
        classes=classes_by_track(rows),
        warnings=list(run_warnings(results)),
    )


def coverage(results: Results) -> float | None:
    suite = results.header.suite
    return (len(results.rows) - strays(results)) / suite.episodes if suite else None


def run_warnings(results: Results) -> Iterator[str]:
    if results.cut_short:
        yield "The file's last line is cut short, and is left out."
    if results.errors:
        yield f"Episodes that ended in an error, and count in no figure: {results.errors}."
    if abandoned := _abandoned(results):
        yield f"Cases that were abandoned, and count at the floor: {_listed(abandoned)}."
    if results.repeated:
        yield f"Cases that were played again, where only the first attempt counts: {_listed(_named(results.repeated))}."
    if suite := results.header.suite:
        if outside := strays(results):
            yield f"This is no result for {suite}. Episodes from outside that suite: {outside}."
        if (scored := len(results.rows) - outside) < suite.episodes:
            yield f"Only {scored} of the {suite.episodes} episodes of {suite} are scored. Resume the run first."


def _abandoned(results: Results) -> list[str]:
    return _named(key for key, listing in results.listing.items() if listing.stop_reason == "abandoned")


def _named(keys: Iterable[Key]) -> list[str]:
    return [f"{task} seed {seed}" for task, seed in sorted(keys)]


def _listed(cases: list[str]) -> str:
    return ", ".join(cases[:NAMED_CASES]) + (f" and {len(cases) - NAMED_CASES} more" if cases[NAMED_CASES:] else "")


def strays(results: Results) -> int:
    """Episodes from outside the run's suite. Only today's version of a suite can be checked."""
    tag = results.header.suite
    suite = SUITES.get(tag.name) if tag else None
    if not tag or not suite or suite.version != tag.version:
        return 0
    seeds = suite.seeds
    return sum(seed not in seeds.get(task, ()) for task, seed in results.rows)
