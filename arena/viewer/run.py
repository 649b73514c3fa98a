"""One saved run's figures. Each is worked out when it is first wanted."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

from arena.errors import BadInput
from arena.records import EpisodeRecord
from arena.reports import read_results
from arena.reports.groups import MEASURES, ceilings
from arena.reports.intervals import DIGITS, Estimate, estimate, interval
from arena.reports.policies import policy_of, trainings_of
from arena.reports.results import Measure, Row
from arena.reports.summary import coverage, run_warnings
from arena.runs.sources import open_source

Document = dict[str, Any]


class Run:
    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self.results = read_results(path)
        self.header = self.results.header
        self.agent = self.header.model or self.header.agent
        self.policy = policy_of(self.header)
        self._rows = list(self.results.rows.values())

    @cached_property
    def coverage(self) -> float:
        """Of its suite, or without one, of the episodes that it tried."""
        share = coverage(self.results)
        return len(self._rows) / max(len(self.results.listing), 1) if share is None else share

    @cached_property
    def headline(self) -> dict[Measure, Estimate]:
        most = ceilings(self._rows)
        measures: tuple[Measure, ...] = ("solved", "score") if self._rows else ()
        return {m: estimate([(row.task, row.values[m]) for row in self._rows], (0, most[m])) for m in measures}

    @cached_property
    def solved_within(self) -> list[float]:
        return solved_within(self._rows)

    @cached_property
    def reward_so_far(self) -> list[float]:
        """The mean, after each number of steps from 0. An episode that has ended keeps its total."""
        totals = [0.0] * len(self.solved_within)
        for row in self._rows:
            for number, reward in enumerate(row.rewards, 1):
                totals[number] += reward
        return [total / max(len(self._rows), 1) for total in accumulate(totals)]

    @cached_property
    def overview(self) -> Document:
        by_task: dict[str, list[Row]] = defaultdict(list)
        for row in self._rows:
            by_task[row.task].append(row)
        return {
            "name": self.name,
            "agent": self.agent,
            "policy": self.policy,
            "trainings": trainings_of(self.header),
            "date": self.header.started.date().isoformat(),
            "scored": len(self._rows),
            "coverage": self.coverage,
            "warnings": list(run_warnings(self.results)),
            "headline": self.headline,
            "means": _means(self._rows),
            "tasks": {task: {"episodes": len(rows), **_means(rows)} for task, rows in by_task.items()},
            "solved_within": self.solved_within,
        }

    @cached_property
    def techniques(self) -> Document:
        removed: dict[str, list[tuple[float, int]]] = defaultdict(list)
        for row in self._rows:
            for technique, values in row.by_technique.items():
                removed[technique].append((values["removed"], 1))
        return {
            technique: {"episodes": len(each), "removed": fmean(v for v, _ in each), "interval": interval(each, (0, 1))}
            for technique, each in removed.items()
        }

    def episodes(self) -> list[Document]:
        listed = []
        for (task, seed), listing in self.results.listing.items():
            figures: Document = {"score": None}
            if row := self.results.rows.get((task, seed)):
                figures.update(row.values.items(), techniques=list(row.by_technique))
            # JavaScript's numbers cannot hold every seed.
            listed.append({"task": task, "seed": str(seed), "stop_reason": listing.stop_reason, **figures})
        return listed

    def episode(self, task: str, seed: str) -> EpisodeRecord:
        for (other_task, other_seed), listing in self.results.listing.items():
            if (other_task, str(other_seed)) == (task, seed):
                return open_source(self.path).episode_at(listing.position)
        raise BadInput(f"{self.name} has no episode of {task[:40]} with seed {seed[:40]}.")

    def transcripts(self) -> Iterator[EpisodeRecord]:
        positions = {listing.position for listing in self.results.listing.values()}
        return (record for at, record in open_source(self.path).episodes if record and at in positions)


def transcript_of(record: EpisodeRecord) -> Document:
    return record.model_dump(exclude={"seed", "scenario"})


def solved_within(rows: list[Row]) -> list[float]:
    """For each number of steps from 0, the share of episodes that were solved in no more."""
    solves = [0] * (int(max((row.values["steps"] for row in rows), default=0)) + 1)
    for row in rows:
        solves[int(row.values["steps"])] += int(row.values["solved"])
    return [round(count / max(len(rows), 1), DIGITS) for count in accumulate(solves)]


def _means(rows: list[Row]) -> dict[Measure, float]:
    found = {measure: [row.values[measure] for row in rows if measure in row.values] for measure in MEASURES}
    return {measure: round(fmean(values), DIGITS) for measure, values in found.items() if values}
