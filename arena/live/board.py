"""Every running episode, and the latest that have ended."""

import itertools
import threading
import time
from collections import Counter

from arena.live.bridge import Bridge
from arena.live.entry import Entry
from arena.pool import PooledEpisode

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

    def add(self, episode: PooledEpisode, agent: str) -> Entry:
        with self._lock:
            ended = sorted((each for each in self._entries if each.ended_at), key=lambda each: each.ended_at or 0)
            dropped = set(ended[:-KEPT_AFTER_THE_END])
            entry = Entry(next(self._numbers), episode, agent, self._count)
            self._entries = [*(each for each in self._entries if each not in dropped), entry]
        return entry

    def entries(self) -> list[tuple[Entry, bool]]:
        """Each with whether it is veiled. A trainer plays one case many times at once, so twins share the secret."""
        entries = self._entries
        secrets = {entry.episode.scenario_key for entry in entries if entry.keeps_a_secret}
        return [(entry, entry.episode.scenario_key in secrets) for entry in entries]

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
        second, done = int(time.monotonic()), entry.episode.observation.done
        with self._lock:
            self._forget_old_seconds()
            self._steps[second] += 1
            self._results[second] += done
            self._finished += done

    def _forget_old_seconds(self) -> None:
        oldest = time.monotonic() - RATE_SPAN_S
        for second in [second for second in self._steps if second < oldest]:
            del self._steps[second], self._results[second]
