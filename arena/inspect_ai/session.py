"""A sample's episode, with every blocking call kept off Inspect's event loop."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeVar

from anyio import CapacityLimiter, sleep, to_thread
from inspect_ai.solver import TaskState

from arena.episode import Episode
from arena.errors import ArenaError
from arena.inspect_ai.logs import KEY, Played
from arena.pool import local_pool
from arena.wire import Reset, Result

T = TypeVar("T")
INTERRUPT_EVERY_S = 0.1

# By the sample's run. Inspect's own store is written to the log, so it cannot hold them.
_open: dict[str, Episode] = {}
_step_ends: dict[str, list[datetime]] = {}


async def start_episode(state: TaskState) -> Episode:
    reset = Reset.parse(state.metadata["reset"])
    # This is not abandoned on cancellation, so every box that opens is known to `close_episode`.
    episode = _open[state.uuid] = await in_thread(lambda: local_pool().reset(reset), abandon_on_cancel=False)
    ends = _step_ends[state.uuid] = []
    episode.listeners.append(lambda episode: ends.append(datetime.now(UTC)))
    return episode


def episode_of(state: TaskState) -> Episode:
    if state.uuid not in _open:
        raise ArenaError("This sample has no open episode. The arena scores a box as it is played, and not from a log.")
    return _open[state.uuid]


async def settle(episode: Episode) -> Result:
    """A limit may have left a command running. An interrupt that comes before its start does nothing, so repeat it."""
    while episode.running:
        await in_thread(episode.interrupt)
        await sleep(INTERRUPT_EVERY_S)
    return await in_thread(episode.settle)


async def close_episode(state: TaskState) -> None:
    """Its record holds the answers, so only now does it go where a solver could read it."""
    if episode := _open.pop(state.uuid, None):
        await in_thread(episode.close, abandon_on_cancel=False)
        record = episode.record(None if episode.observation.done else "Inspect did not score the sample.")
        state.store.set(KEY, Played(record=record, step_ends=_step_ends.pop(state.uuid)).model_dump(mode="json"))


async def in_thread(work: Callable[[], T], *, abandon_on_cancel: bool = True) -> T:
    """With a limiter of its own: the shared one has 40 places, which long commands could fill."""
    return await to_thread.run_sync(work, abandon_on_cancel=abandon_on_cancel, limiter=CapacityLimiter(1))
