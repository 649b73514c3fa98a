"""One saved run: its figures, which come from its index, and its transcripts, which come from its file."""

import os
from collections import defaultdict
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from arena.errors import BadInput
from arena.records import EpisodeRecord
from arena.reports.intervals import estimate
from arena.reports.outcomes import mishap_of, outcome_of
from arena.reports.policies import policy_of
from arena.reports.results import Listing
from arena.reports.summary import coverage, run_warnings
from arena.runs.attempts import Case, Key
from arena.runs.sources import open_source
from arena.text import one_line
from arena.tracks.report import verdict_of
from arena.viewer.index import read_figures
from arena.viewer.overview import notes_on, weighted
from threats.scenario import digest

Document = dict[str, Any]


class Run:
    def __init__(self, name: str, path: Path, stamp: tuple[int, ...]) -> None:
        self.name, self.path = name, path
        self.results, self.overview = read_figures(path, stamp)
        self.header = self.results.header
        self.agent = self.header.model or self.header.agent
        self.policy = policy_of(self.header)
        # Links name a run by this. It outlasts new episodes and namesakes, and another run in its file has another.
        begun = self.header.model_dump_json(include={"started", "agent", "model", "settings"}).encode()
        self.id = f"{one_line(path.name)}-{digest(os.fsencode(path.resolve()) + begun)[:8]}"
        self._rows = list(self.results.rows.values())

    @cached_property
    def coverage(self) -> float:
        """Of its suite or its plan, or without either, of the episodes that it tried."""
        share = coverage(self.results)
        return len(self._rows) / max(len(self.results.listing), 1) if share is None else share

    @cached_property
    def reward_so_far(self) -> list[float]:
        """The mean, after each number of steps from 0. An episode that has ended keeps its total."""
        totals = [0.0] * len(self.overview.solved_within)
        for row, weight in weighted(self._rows):
            for number, reward in enumerate(row.rewards, 1):
                totals[number] += reward * weight
        return list(accumulate(totals))

    @cached_property
    def summary(self) -> Document:
        return {
            "id": self.id,
            "name": self.name,
            "agent": self.agent,
            "policy": self.policy,
            "started": self.header.started,
            "scored": len(self._rows),
            "coverage": self.coverage,
            "warnings": list(run_warnings(self.results)),
            "repeats": self.header.repeats,
            **dict(self.overview),
        }

    @cached_property
    def techniques(self) -> Document:
        removed: dict[str, list[tuple[Case, float]]] = defaultdict(list)
        listings: dict[str, list[Listing]] = defaultdict(list)
        for key, row in self.results.rows.items():
            for technique, values in row.by_technique.items():
                removed[technique].append((row.case, values["removed"]))
                listings[technique].append(self.results.listing[key])
        return {
            name: {"cases": found.cases, "removed": found.mean, "interval": found.same_tasks} | notes_on(listings[name])
            for name, found in ((name, estimate(each, (0, 1))) for name, each in removed.items())
        }

    def episodes(self) -> list[Document]:
        listed = []
        for key, listing in self.results.listing.items():
            figures: Document = {"score": None, "mishaps": listing.mishaps}
            figures |= {name: getattr(listing, name) for name in ("stop_reason", "hints", "cut_off", "why")}
            if row := self.results.rows.get(key):
                figures.update(row.values.items(), techniques=list(row.by_technique))
            listed.append(address_of(key) | figures)
        return listed

    def find(self, task: str, seed: str, variant: str = "", repeat: str = "") -> Key:
        """Without a variant or a repeat, any of that task and seed will do."""
        found = [key for key in self.results.listing if (key.task, str(key.seed)) == (task, seed)]
        for key in sorted(found):
            if variant in ("", key.variant) and repeat in ("", str(key.repeat)):
                return key
        raise BadInput(f"{self.name} has no episode of {task[:40]} with seed {seed[:40]}.")

    def first_scored(self, case: Case) -> Key:
        keys = (Key(*case, repeat) for repeat in range(1, self.header.repeats + 1))
        return next(key for key in keys if key in self.results.rows)

    def episode(self, key: Key) -> EpisodeRecord:
        listing = self.results.listing[key]
        return open_source(self.path).episode_at(listing.position).model_copy(update={"replays": listing.replays})


def address_of(key: Key) -> Document:
    return key._asdict() | {"seed": str(key.seed)}  # JavaScript's numbers cannot hold every seed.


def transcript_of(record: EpisodeRecord) -> Document:
    shown = record.model_dump(exclude={"seed", "scenario"})
    if record.steps and mishap_of(record):  # Version 0.1.0 did not mark the step.
        shown["steps"][-1]["forced"] = True
    return shown | {"outcome": outcome_of(record), "verdict": verdict_of(record.breakdown, record.steps)}
