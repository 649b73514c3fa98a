"""Starts episodes, a few at a time, and some of them before anyone resets to them."""

import asyncio
import json
import time
from contextlib import ExitStack
from typing import NamedTuple

from arena.episode import Episode
from arena.errors import BadInput
from arena.pool import Pool
from arena.runs.layers import require_packages
from arena.server.failures import ServerFull
from arena.server.threads import Turns, in_thread
from arena.tracks.registry import adaptive_task, completed
from arena.transcript import Transcript
from arena.wire import Reset
from threats.splits import split_of


class _Waiting(NamedTuple):
    key: str
    since: float
    episode: Episode


class Ahead:
    """Touched only from the event loop. A box on the step clock does nothing while it waits."""

    def __init__(self, pool: Pool, capacity: int) -> None:
        self._pool, self._capacity = pool, capacity
        self._waiting: list[_Waiting] = []
        self._promised = 0
        self._cores = Turns(pool.size)  # More at once would be no faster, and would stall the running episodes.

    @property
    def ready(self) -> int:
        return len(self._waiting)

    async def make(self, resets: list[Reset]) -> None:
        """One episode for each. If one cannot be made, the others still are."""
        if any(reset.clock == "realtime" for reset in resets):
            raise BadInput("an episode on the realtime clock cannot wait; make ahead only those on the step clock")
        if len(resets) > (room := self._capacity - self.ready - self._promised):
            raise ServerFull(
                f"there is room for {room} more episodes made ahead; ask for fewer, reset to those that wait, "
                "or serve with a higher --max-episodes"
            )
        self._promised += len(resets)
        for failure in await asyncio.gather(*map(self._make_one, resets), return_exceptions=True):
            if failure:
                raise failure

    async def open(self, reset: Reset) -> Episode:
        """The one that has waited longest for this reset, or a new one."""
        key = _key(reset)
        if found := next((each for each in self._waiting if each.key == key), None):
            self._waiting.remove(found)
            with ExitStack() as unused:
                unused.callback(in_thread, found.episode.close)
                if await in_thread(found.episode.processes) is not None:  # Its box or worker may have died meanwhile.
                    unused.pop_all()
                    found.episode.transcript = Transcript(found.episode.reset, found.episode.observation)  # It starts.
                    return found.episode
        return await self.start(reset)

    async def start(self, reset: Reset) -> Episode:
        def make() -> Episode:
            require_packages(self._pool.backend, reset)
            return self._pool.reset(reset)

        return await self._cores.make(make, Episode.close)

    async def drop_older_than(self, seconds: float) -> None:
        while self._waiting and time.monotonic() - self._waiting[0].since >= seconds:
            await in_thread(self._waiting.pop(0).episode.close)

    async def _make_one(self, reset: Reset) -> None:
        try:
            episode = await self.start(reset)
            self._waiting.append(_Waiting(_key(reset), time.monotonic(), episode))
        finally:
            self._promised -= 1


def _key(reset: Reset) -> str:
    """With no seed, any of its split will do. Only a curriculum makes the case depend on who plays it."""
    ignored = ({"seed"} - reset.model_fields_set) | (set() if adaptive_task(reset) else {"agent"})
    return json.dumps(completed(reset).model_dump(exclude=ignored) | {"split": split_of(reset.seed)}, sort_keys=True)
