"""Every running episode, and the latest that have ended."""

import itertools
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from arena.episode import Episode
from arena.live.bridge import Bridge
from arena.live.entry import Entry

KEPT_AFTER_THE_END = 30
RATE_SPAN_S = 60


@dataclass(frozen=True)
class Progress:
    """Of the run that a board belongs to."""

    file: str
    total: int = 0
    scored: int = 0
    errors: int = 0
    curriculum: str | None = None
    state: Literal["running", "finished", "interrupted", "failed"] = "running"
    problem: str = ""


class Board:
    def __init__(self) -> None:
        self.bridge = Bridge()
        self.run: Progress | None = None  # A server's board has none.
        self._lock = threading.Condition()
        self._onlookers = 0
        self._numbers = itertools.count(1)
        self._entries: list[Entry] = []
        self._opened_at = time.monotonic()
        self._steps: Counter[int] = Counter()  # By the second.
        self._results: Counter[int] = Counter()
        self._finished = 0

    def add(self, episode: Episode, agent: str, *, awaits_error: bool = False) -> Entry:
        with self._lock:
            ended = sorted((each for each in self._entries if each.episode.closed), key=lambda each: each.heard_at)
            dropped = set(ended[:-KEPT_AFTER_THE_END])
            entry = Entry(next(self._numbers), episode, agent, awaits_error=awaits_error)
            self._entries = [*(each for each in self._entries if each not in dropped), entry]
        episode.listeners.append(lambda episode: self._count(entry))
        return entry

    def entries(self) -> list[tuple[Entry, bool]]:
        """Each with whether it is masked. While one episode of a case is blind, so are all others of that case."""
        entries = self._entries
        secrets = {entry.episode.state.key for entry in entries if entry.keeps_a_secret}
        return [(entry, entry.episode.state.key in secrets) for entry in entries]

    def throughput(self) -> dict[str, float]:
        with self._lock:
            self._forget_old_seconds()
            span_s = min(max(time.monotonic() - self._opened_at, 1), RATE_SPAN_S)
            return {
                "steps_per_s": round(self._steps.total() / span_s, 1),
                "episodes_per_min": round(self._results.total() * 60 / span_s, 1),
                "finished": self._finished,
            }

    @contextmanager
    def watched(self) -> Iterator[None]:
        """For as long as one onlooker is being told the news."""
        with self._lock:
            self._onlookers += 1
        try:
            yield
        finally:
            with self._lock:
                self._onlookers -= 1
                self._lock.notify_all()

    def wait_until_unwatched(self, timeout_s: float) -> None:
        with self._lock:
            self._lock.wait_for(lambda: not self._onlookers, timeout_s)

    def _count(self, entry: Entry) -> None:
        entry.heard_at = time.monotonic()
        second, done = int(entry.heard_at), entry.episode.observation.done
        with self._lock:
            self._forget_old_seconds()
            self._steps[second] += done or not entry.episode.closed
            self._results[second] += done
            self._finished += done

    def _forget_old_seconds(self) -> None:
        oldest = time.monotonic() - RATE_SPAN_S
        for second in [second for second in self._steps if second < oldest]:
            del self._steps[second], self._results[second]
