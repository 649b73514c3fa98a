"""Every running episode, and the latest that have ended."""

import itertools
import threading
import time
from collections import Counter

from arena.episode import Episode
from arena.live.bridge import Bridge
from arena.live.entry import Entry

KEPT_AFTER_THE_END = 30
RATE_SPAN_S = 60


class Board:
    def __init__(self) -> None:
        self.bridge = Bridge()
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._entries: list[Entry] = []
        self._opened_at = time.monotonic()
        self._steps: Counter[int] = Counter()  # By the second.
        self._results: Counter[int] = Counter()
        self._finished = 0

    def add(self, episode: Episode, agent: str) -> Entry:
        with self._lock:
            ended = sorted((each for each in self._entries if each.episode.closed), key=lambda each: each.heard_at)
            dropped = set(ended[:-KEPT_AFTER_THE_END])
            entry = Entry(next(self._numbers), episode, agent)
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
