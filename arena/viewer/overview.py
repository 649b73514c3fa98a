"""The figures of one run that a leaderboard and a heat map show."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import accumulate
from typing import Any

from pydantic import BaseModel

from arena.reports.formats import Measure
from arena.reports.groups import MEASURES, ceilings
from arena.reports.intervals import DIGITS, Estimate, estimate, mean_of
from arena.reports.mishaps import Mishaps
from arena.reports.passes import Passes, passes
from arena.reports.results import Listing, Results, Row


class Overview(BaseModel):
    headline: dict[Measure, Estimate]
    passes: Passes | None  # With k at the run's number of repeats.
    means: dict[Measure, float]
    mishaps: Mishaps
    caveats: dict[str, int]
    tasks: dict[str, dict[str, Any]]
    solved_within: list[float]


def overview_of(results: Results) -> Overview:
    rows, repeats = list(results.rows.values()), results.header.repeats
    most = ceilings(rows)
    measures: tuple[Measure, ...] = ("solved", "score") if rows else ()
    scored: dict[str, list[Row]] = defaultdict(list)
    listed: dict[str, list[Listing]] = defaultdict(list)
    for key, listing in results.listing.items():
        listed[key.task].append(listing)
        scored[key.task] += [results.rows[key]] if key in results.rows else []
    return Overview(
        headline={m: estimate([(row.case, row.values[m]) for row in rows], (0, most[m])) for m in measures},
        passes=passes(rows, [repeats]).get(repeats) if repeats > 1 else None,
        means=_means(rows),
        **notes_on(results.listing.values()),
        tasks={
            task: {"episodes": len(scored[task]), **notes_on(listings), **_means(scored[task])}
            for task, listings in listed.items()
        },
        solved_within=solved_within(rows),
    )


def notes_on(listings: Collection[Listing]) -> dict[str, Any]:
    """What is said beside a figure of these episodes. Each is a number of them."""
    caveats = {"cut_off": sum(each.cut_off for each in listings), "hinted": sum(each.hints > 0 for each in listings)}
    return {"mishaps": Mishaps.of(listings).model_dump(), "caveats": caveats}


def solved_within(rows: list[Row]) -> list[float]:
    """For each number of steps from 0, the share of episodes that were solved in no more."""
    solves = [0.0] * (int(max((row.values["steps"] for row in rows), default=0)) + 1)
    for row, weight in weighted(rows):
        solves[int(row.values["steps"])] += row.values["solved"] * weight
    return [round(share, DIGITS) for share in accumulate(solves)]


def weighted(rows: list[Row]) -> list[tuple[Row, float]]:
    """Each case weighs the same, however many of its repeats are scored."""
    repeats = Counter(row.case for row in rows)
    return [(row, 1 / (repeats[row.case] * len(repeats))) for row in rows]


def _means(rows: list[Row]) -> dict[Measure, float]:
    found = {each: [(row.case, row.values[each]) for row in rows if each in row.values] for each in MEASURES}
    return {measure: mean_of(values) for measure, values in found.items() if values}
