"""Plays the audit's episodes, and keeps what the checks on all of them together need."""

import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import TypeVar

from arena.agents.base import MakeAgent
from arena.errors import BoxError
from arena.pool import Pool
from arena.records import EpisodeRecord
from arena.runs.loop import play_episode
from arena.tracks import Check
from arena.tracks.checks import where
from arena.wire import Reset
from grader.grading import FLOOR

T = TypeVar("T")
MOST_UNEARNED_REWARD = 1e-6  # Step bonuses may break a tie, and no more.
KEPT_RECORDS = 100


def unearned_reward(record: EpisodeRecord) -> float:
    return record.reward - ((record.score or FLOOR) - FLOOR)


class PoolAuditor:
    def __init__(self, pool: Pool, jobs: int, *, full: bool = False) -> None:
        self.backend, self.jobs = pool.backend, jobs
        self._pool, self._full = pool, full
        self._threads, self._stop = ThreadPoolExecutor(jobs), Event()
        self._unearned: list[tuple[float, str]] = []
        self._chance = random.Random(0)
        self._kept: list[tuple[float, EpisodeRecord]] = []

    def seeds(self, quick: int, full: int) -> range:
        return range(full if self._full else quick)

    def each(self, work: Callable[[Reset], T], resets: Iterable[Reset]) -> Iterator[T]:
        return self._threads.map(work, resets)

    def play(
        self, make_agent: MakeAgent, resets: Iterable[Reset], attacker: MakeAgent | None = None
    ) -> Iterator[EpisodeRecord]:
        play = partial(play_episode, make_agent=make_agent, pool=self._pool, make_attacker=attacker, stop=self._stop)
        for outcome in self.each(play, resets):
            record = outcome.record
            if record.score is None:
                raise outcome.fatal or BoxError(f"{where(record)} could not be played: {record.error}")
            if "threats" in record.breakdown:  # Other tracks' rewards are on scales of their own.
                self._unearned.append((unearned_reward(record), where(record)))
            # A score at the floor would be the same whatever went differently.
            if record.score > FLOOR and record.shell:
                drawn = [*self._kept, (self._chance.random(), record)]
                self._kept = sorted(drawn, key=lambda pair: pair[0])[:KEPT_RECORDS]
            yield record

    @property
    def sample(self) -> list[EpisodeRecord]:
        """Drawn evenly from all that were played on a box and scored above the floor."""
        return [record for _, record in self._kept]

    def check_rewards(self) -> Iterator[Check]:
        if self._unearned:
            over = tuple(f"{name} gained {gain:.7f}" for gain, name in self._unearned if gain > MOST_UNEARNED_REWARD)
            measured = f"{max(self._unearned)[0]:.7f} at most, in {len(self._unearned)} episodes"
            yield Check("reward beyond the score", measured, f"at most {MOST_UNEARNED_REWARD:f}", not over, over)

    def close(self) -> None:
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)
