"""Rollouts of one case, for asyncio. A thread cannot be stopped, so a cancelled call waits for its work to end."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from arena.agents.base import BadReply, Turn
from arena.curriculum.match import with_genome
from arena.episode import ENDED, Episode
from arena.errors import BadInput
from arena.pool.local import local_pool
from arena.pool.pool import STARTS_PER_WORKER, Pool
from arena.records import EpisodeRecord
from arena.tracks.registry import adaptive_task
from arena.wire import Action, Observation, Reset, Result
from threats.genomes import EVOLVED

T = TypeVar("T")
MAX_GROUP = 4_096
INTERRUPT_EVERY_S = 0.2  # A Ctrl-C that comes before its command has started does nothing.


@asynccontextmanager
async def open_group(reset: Reset, size: int, pool: Pool | None = None) -> AsyncIterator[list["AsyncEpisode"]]:
    """`size` episodes of one case. However the block is left, their boxes and those of their branches are gone."""
    if type(size) is not int or not 1 <= size <= MAX_GROUP:
        raise BadInput(f"A group has 1 to {MAX_GROUP:,} episodes, not {size!r:.40}.")
    group = _Group(pool or local_pool())
    try:
        if adaptive_task(reset) == EVOLVED and reset.genome is None:
            reset = await group.run(lambda: with_genome(reset))
        episodes = await asyncio.gather(*(asyncio.wrap_future(group.start(reset)) for _ in range(size)))
        yield [AsyncEpisode(episode, group) for episode in episodes]
    finally:
        await group.run(group.close)


class AsyncEpisode:
    """An `Episode` whose calls are awaited."""

    def __init__(self, episode: Episode, group: "_Group") -> None:
        self.reset = episode.reset
        self._episode, self._group = episode, group
        self._turn = asyncio.Lock()

    @property
    def observation(self) -> Observation:
        return self._episode.observation

    def record(self) -> EpisodeRecord:
        return self._episode.record()

    async def step(self, move: Action | Turn | BadReply) -> Observation:
        """If this is cancelled, its command gets Ctrl-C. The step still counts, and the episode goes on."""
        async with self._turn:
            return await self._group.run(lambda: self._episode.step(move), self._interrupt)

    async def settle(self) -> Result:
        async with self._turn:
            return await self._group.run(self._episode.settle)

    async def fork(self, step: int | None = None) -> "AsyncEpisode":
        """The branch joins the group. If this is cancelled, its box is closed."""
        group = self._group
        async with self._turn:
            checkpoint = await group.run(lambda: self._episode.checkpoint(step))
        if checkpoint.fingerprint is None:
            _, checkpoint = await group.use_new(self.reset, lambda twin: twin.retrace(checkpoint))
        branch, _ = await group.use_new(self.reset, lambda branch: branch.catch_up(checkpoint))
        return AsyncEpisode(branch, group)

    async def close(self) -> None:
        """Free its boxes before the group ends."""
        await self._group.run(self._episode.close)

    def _interrupt(self, stepping: Future[Observation]) -> None:
        while not stepping.done():
            self._episode.interrupt()
            wait([stepping], INTERRUPT_EVERY_S)


class _Group:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._episodes: list[Episode] = []
        self._closed = False
        self._starts = ThreadPoolExecutor(pool.size * STARTS_PER_WORKER)  # Those that wait here need never start.
        self._threads = ThreadPoolExecutor(sys.maxsize)  # The loop's own has so few that long commands would fill it.

    def start(self, reset: Reset) -> Future[Episode]:
        def start() -> Episode:
            self._episodes.append(episode := self._pool.reset(reset))
            return episode

        if self._closed:
            raise BadInput(ENDED)
        return self._starts.submit(start)

    async def use_new(self, reset: Reset, use: Callable[[Episode], T]) -> tuple[Episode, T]:
        """If this is cancelled, the episode is closed."""
        starting = self.start(reset)

        def discard(_: object) -> None:
            if not (starting.cancel() or starting.exception()):
                starting.result().close()

        outcome = await self.run(lambda: use(starting.result()), discard)
        return starting.result(), outcome

    async def run(self, work: Callable[[], T], stop: Callable[[Future[T]], None] = lambda _: None) -> T:
        """If this is cancelled, `stop` is called, and both are waited for however often it is cancelled again."""
        working = self._threads.submit(work)
        awaited = asyncio.wrap_future(working)
        try:
            return await asyncio.shield(awaited)
        except asyncio.CancelledError:
            stopping = asyncio.wrap_future(self._threads.submit(stop, working))
            both = asyncio.gather(awaited, stopping, return_exceptions=True)
            while not both.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.shield(both)
            raise

    def close(self) -> None:
        self._closed = True
        self._starts.shutdown(cancel_futures=True)
        for episode in self._episodes:
            episode.close()
