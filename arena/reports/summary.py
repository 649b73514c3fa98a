"""The report on one run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.metadata import version

from arena.records import Header, episode_name
from arena.reports.classes import Classes, classes_by_track
from arena.reports.groups import Groups, ceilings, estimate_groups
from arena.reports.mishaps import GroupedMishaps, Mishaps, grouped_mishaps
from arena.reports.passes import Passes, passes, usual_ks
from arena.reports.policies import policy_of
from arena.reports.results import Results, Row
from arena.runs.attempts import Key
from arena.wire import Mode
from threats.splits import Split, split_of
from threats.suites import SUITES

NAMED_CASES = 5


class Summary(Groups):
    run: Header
    policy: str
    scored: int
    errors: int
    passes: dict[int, Passes]  # By k. A run with no repeats has none.
    mishaps: GroupedMishaps
    abandoned: list[str]  # Cases, such as `T01 seed 0`, that count at the floor.
    repeated: list[str]  # Cases that were played again, other than as a planned repeat.
    unsolved: dict[str, list[str]]  # The reasons, for each episode that was scored and not solved.
    coverage: float | None  # The share of its suite or its plan that the run has scored.
    splits: dict[Split, int]  # Of the scored episodes' seeds.
    modes: list[Mode]
    classes: dict[str, Classes]  # By track.
    warnings: list[str]


def summarise(results: Results) -> Summary:
    rows = list(results.rows.values())
    bounds = {measure: (0.0, ceiling) for measure, ceiling in ceilings(rows).items()}
    mishaps = grouped_mishaps(results)
    return Summary(
        **dict(estimate_groups(rows, bounds)),
        run=results.header,
        policy=policy_of(results.header),
        scored=len(rows),
        errors=mishaps.overall.errors,
        passes=passes(rows, usual_ks(results.header.repeats)),
        mishaps=mishaps,
        abandoned=_abandoned(results),
        repeated=_named(results.repeated),
        unsolved=_unsolved(results),
        coverage=coverage(results),
        splits=splits(rows),
        modes=modes(rows),
        classes=classes_by_track(rows),
        warnings=list(run_warnings(results)),
    )


def coverage(results: Results) -> float | None:
    """None for a file that does not say how many episodes it was to have, such as a server's with no suite."""
    header = results.header
    planned = header.suite.episodes * header.repeats if header.suite else header.planned
    return min((len(results.rows) - strays(results)) / planned, 1) if planned else None


def splits(rows: Iterable[Row]) -> dict[Split, int]:
    """Another program's episodes have no seeds of ours."""
    return dict(sorted(Counter(split_of(row.case.seed) for row in rows if row.track != "other").items()))


def modes(rows: Iterable[Row]) -> list[Mode]:
    return sorted({row.terms["mode"] for row in rows})


def run_warnings(results: Results) -> Iterator[str]:
    if results.cut_short:
        yield "The file's last line is cut short, and is left out."
    if errors := Mishaps.of(results.listing.values()).errors:
        yield f"Episodes that ended in an error, and count in no figure: {errors}."
    if replayed := _named(key for key, listing in results.listing.items() if "replayed" in listing.mishaps):
        yield f"Cases that were replayed after an error, where only the last attempt counts: {_listed(replayed)}."
    if abandoned := _abandoned(results):
        yield f"Cases that were abandoned, and count at the floor: {_listed(abandoned)}."
    if cut_off := sum(listing.cut_off for listing in results.listing.values()):
        yield f"Episodes in which a reply was cut off at the token limit: {cut_off}."
    if hinted := _named(key for key, listing in results.listing.items() if listing.hints):
        yield f"Cases in which a person took hints: {_listed(hinted)}."
    if results.repeated:
        yield f"Cases that were played again, where only the first attempt counts: {_listed(_named(results.repeated))}."
    if suite := results.header.suite:
        if outside := strays(results):
            yield f"This is no result for {suite}. Episodes from outside that suite: {outside}."
        if (scored := len(results.rows) - outside) < (episodes := suite.episodes * results.header.repeats):
            yield f"Only {scored} of the {episodes} episodes of {suite} are scored. {_way_on(results.header)}"
    elif (planned := results.header.planned) and len(results.rows) < planned:
        yield f"Only {len(results.rows)} of the {planned} planned episodes are scored. {_way_on(results.header)}"


def _way_on(header: Header) -> str:
    if (made_by := header.versions.get("arena")) != version("threat-arena"):
        return f"Only version {made_by} of the arena can add the rest."
    if header.agent == "inspect" and header.planned:
        return "Play the rest in Inspect, and convert its new log."
    if header.planned:
        return "To play the rest, run the same command with this file as --out."
    return "To play the rest, send the server more resets with the same suite and agent."


def _abandoned(results: Results) -> list[str]:
    return _named(key for key, listing in results.listing.items() if listing.stop_reason == "abandoned")


def _unsolved(results: Results) -> dict[str, list[str]]:
    keys = sorted(key for key, row in results.rows.items() if not row.values["solved"])
    return {name: results.listing[key].why for name, key in zip(_named(keys), keys, strict=True)}


def _named(keys: Iterable[Key]) -> list[str]:
    return [episode_name(key.task, key.seed, key.repeat) for key in sorted(keys)]


def _listed(cases: list[str]) -> str:
    return ", ".join(cases[:NAMED_CASES]) + (f" and {len(cases) - NAMED_CASES} more" if cases[NAMED_CASES:] else "")


def strays(results: Results) -> int:
    """Episodes from outside the run's suite. Only today's version of a suite can be checked."""
    tag = results.header.suite
    suite = SUITES.get(tag.name) if tag else None
    if not tag or not suite or suite.version != tag.version:
        return 0
    seeds = suite.seeds
    return sum(key.seed not in seeds.get(key.task, ()) for key in results.rows)
