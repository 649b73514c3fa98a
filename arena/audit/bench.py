"""Plays the audit's episodes, and keeps what the checks on all of them together need."""

import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import TypeVar

from arena.audit.check import Check
from arena.errors import BoxError
from arena.pool import local_pool
from arena.runs.loop import MakeAgent, play_episode
from arena.runs.records import EpisodeRecord
from arena.runs.watcher import Watcher
from arena.scenarios import needs_box
from arena.wire import Reset
from grader.grading import FLOOR

T = TypeVar("T")
MOST_UNEARNED_REWARD = 0.2
KEPT_RECORDS = 100


class Bench:
    def __init__(self, threads: ThreadPoolExecutor, abandon: Event) -> None:
        self._threads, self._abandon = threads, abandon
        self._unearned: list[tuple[float, str]] = []
        self._chance = random.Random(0)
        self._kept: list[tuple[float, EpisodeRecord]] = []

    def each(self, work: Callable[[Reset], T], resets: Iterable[Reset]) -> Iterator[T]:
        return self._threads.map(work, resets)

    def play(
        self, make_agent: MakeAgent, resets: Iterable[Reset], attacker: MakeAgent | None = None
    ) -> Iterator[EpisodeRecord]:
        play = partial(
            play_episode,
            make_agent=make_agent,
            make_attacker=attacker,
            pool=local_pool(),
            watcher=Watcher(),
            abandon=self._abandon,
        )
        for outcome in self.each(play, resets):
            record = outcome.record
            if record.score is None:
                raise outcome.fatal or BoxError(f"{where(record)} could not be played: {record.error}")
            if "parts" not in record.breakdown:  # Casework's rewards are on scales of their own.
                self._unearned.append((unearned_reward(record), where(record)))
            # A score at the floor would be the same whatever went differently.
            if record.score > FLOOR and needs_box(record.reset):
                drawn = [*self._kept, (self._chance.random(), record)]
                self._kept = sorted(drawn, key=lambda pair: pair[0])[:KEPT_RECORDS]
            yield record

    @property
    def sample(self) -> list[EpisodeRecord]:
        """Drawn evenly from all that were played and scored above the floor."""
        return [record for _, record in self._kept]

    def check_rewards(self) -> Check:
        over = tuple(f"{name} gained {gain:.3f}" for gain, name in self._unearned if gain > MOST_UNEARNED_REWARD)
        measured = f"{max(self._unearned)[0]:.3f} at most, in {len(self._unearned)} episodes"
        return Check("reward beyond the score", measured, f"at most {MOST_UNEARNED_REWARD}", not over, over)


@contextmanager
def open_bench(jobs: int) -> Iterator[Bench]:
    threads, abandon = ThreadPoolExecutor(jobs), Event()
    try:
        yield Bench(threads, abandon)
    finally:
        abandon.set()
        threads.shutdown(cancel_futures=True)


def unearned_reward(record: EpisodeRecord) -> float:
    return round(sum(step.reward or 0 for step in record.steps) - ((record.score or FLOOR) - FLOOR), 4)


def where(record: EpisodeRecord) -> str:
    return f"{record.task} seed {record.seed}"


def mean_score(records: list[EpisodeRecord]) -> float:
    return sum(record.score or 0 for record in records) / len(records)
