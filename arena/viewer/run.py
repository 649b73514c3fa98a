"""One saved run's figures. Each is worked out when it is first wanted."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from arena.errors import BadInput
from arena.records import EpisodeRecord
from arena.reports import read_results
from arena.reports.groups import MEASURES, ceilings
from arena.reports.intervals import DIGITS, Estimate, estimate, mean_of
from arena.reports.mishaps import Mishaps, grouped_mishaps
from arena.reports.passes import Passes, passes
from arena.reports.policies import policy_of, trainings_of
from arena.reports.results import Measure, Row
from arena.reports.summary import coverage, run_warnings
from arena.runs.attempts import Case, Key
from arena.runs.sources import open_source

Document = dict[str, Any]


class Run:
    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self.results = read_results(path)
        self.header = self.results.header
        self.agent = self.header.model or self.header.agent
        self.policy = policy_of(self.header)
        self.mishaps = Mishaps.of(self.results.listing.values())
        self._rows = list(self.results.rows.values())

    @cached_property
    def coverage(self) -> float:
        """Of its suite or its plan, or without either, of the episodes that it tried."""
        share = coverage(self.results)
        return len(self._rows) / max(len(self.results.listing), 1) if share is None else share

    @cached_property
    def headline(self) -> dict[Measure, Estimate]:
        most = ceilings(self._rows)
        measures: tuple[Measure, ...] = ("solved", "score") if self._rows else ()
        return {m: estimate([(row.case, row.values[m]) for row in self._rows], (0, most[m])) for m in measures}

    @cached_property
    def passes(self) -> Passes | None:
        """With k at the run's number of repeats."""
        repeats = self.header.repeats
        return passes(self._rows, [repeats]).get(repeats) if repeats > 1 else None

    @cached_property
    def solved_within(self) -> list[float]:
        return solved_within(self._rows)

    @cached_property
    def reward_so_far(self) -> list[float]:
        """The mean, after each number of steps from 0. An episode that has ended keeps its total."""
        totals = [0.0] * len(self.solved_within)
        for row, weight in _weighted(self._rows):
            for number, reward in enumerate(row.rewards, 1):
                totals[number] += reward * weight
        return list(accumulate(totals))

    @cached_property
    def overview(self) -> Document:
        by_task: dict[str, list[Row]] = defaultdict(list)
        for row in self._rows:
            by_task[row.case.task].append(row)
        mishaps = grouped_mishaps(self.results).by_task
        return {
            "name": self.name,
            "agent": self.agent,
            "policy": self.policy,
            "trainings": trainings_of(self.header),
            "date": self.header.started.date().isoformat(),
            "scored": len(self._rows),
            "coverage": self.coverage,
            "mishaps": self.mishaps,
            "warnings": list(run_warnings(self.results)),
            "headline": self.headline,
            "repeats": self.header.repeats,
            "passes": self.passes,
            "means": _means(self._rows),
            "tasks": {
                task: {"episodes": len(by_task[task]), "mishaps": each, **_means(by_task[task])}
                for task, each in mishaps.items()
            },
            "solved_within": self.solved_within,
        }

    @cached_property
    def techniques(self) -> Document:
        removed: dict[str, list[tuple[Case, float]]] = defaultdict(list)
        for row in self._rows:
            for technique, values in row.by_technique.items():
                removed[technique].append((row.case, values["removed"]))
        mishaps = grouped_mishaps(self.results).by_technique
        return {
            technique: {
                "cases": found.cases,
                "removed": found.mean,
                "interval": found.same_tasks,
                "mishaps": mishaps[technique],
            }
            for technique, found in ((name, estimate(each, (0, 1))) for name, each in removed.items())
        }

    def episodes(self) -> list[Document]:
        listed = []
        for key, listing in self.results.listing.items():
            figures: Document = {"score": None, "stop_reason": listing.stop_reason, "mishaps": listing.mishaps}
            if row := self.results.rows.get(key):
                figures.update(row.values.items(), techniques=list(row.by_technique))
            # JavaScript's numbers cannot hold every seed.
            listed.append(key._asdict() | {"seed": str(key.seed)} | figures)
        return listed

    def find(self, task: str, seed: str, variant: str = "", repeat: str = "") -> Key:
        """Without a variant or a repeat, any of that task and seed will do."""
        found = [key for key in self.results.listing if (key.task, str(key.seed)) == (task, seed)]
        for key in sorted(found):
            if variant in ("", key.variant) and repeat in ("", str(key.repeat)):
                return key
        raise BadInput(f"{self.name} has no episode of {task[:40]} with seed {seed[:40]}.")

    def first_scored(self, case: Case) -> Key:
        return min(key for key in self.results.rows if key.case == case)

    def episode(self, key: Key) -> EpisodeRecord:
        listing = self.results.listing[key]
        return open_source(self.path).episode_at(listing.position).model_copy(update={"replays": listing.replays})


def transcript_of(record: EpisodeRecord) -> Document:
    return record.model_dump(exclude={"seed", "scenario"})


def solved_within(rows: list[Row]) -> list[float]:
    """For each number of steps from 0, the share of episodes that were solved in no more."""
    solves = [0.0] * (int(max((row.values["steps"] for row in rows), default=0)) + 1)
    for row, weight in _weighted(rows):
        solves[int(row.values["steps"])] += row.values["solved"] * weight
    return [round(share, DIGITS) for share in accumulate(solves)]


def _weighted(rows: list[Row]) -> list[tuple[Row, float]]:
    """Each case weighs the same, however many of its repeats are scored."""
    repeats = Counter(row.case for row in rows)
    return [(row, 1 / (repeats[row.case] * len(repeats))) for row in rows]


def _means(rows: list[Row]) -> dict[Measure, float]:
    found = {each: [(row.case, row.values[each]) for row in rows if each in row.values] for each in MEASURES}
    return {measure: mean_of(values) for measure, values in found.items() if values}
