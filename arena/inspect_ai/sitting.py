"""A sample's episode, with every blocking call kept off Inspect's event loop."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from inspect_ai.solver import TaskState

from arena.errors import ArenaError
from arena.pool import local_pool
from arena.runs.tool_play import ToolPlay
from arena.wire import Observation, Reset, Result

T = TypeVar("T")
INTERRUPT_EVERY_S = 0.1

# By the sample's run. Not in Inspect's store, which is written to the log.
_open: dict[str, "Sitting"] = {}


class Sitting:
    def __init__(self, play: ToolPlay) -> None:
        self._play = play
        self._turn = threading.Lock()

    @property
    def observation(self) -> Observation:
        return self._play.episode.observation

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        return await self._take_turn(lambda: self._play.call(name, arguments))

    async def refuse(self, reason: str) -> str:
        return await self._take_turn(lambda: self._play.refuse(reason))

    async def settle(self) -> Result:
        return await self._cut_in(self._play.settle)

    async def close(self) -> None:
        await self._cut_in(self._play.episode.close)

    async def _take_turn(self, work: Callable[[], T]) -> T:
        """A limit or Ctrl-C does not wait for a long command. It leaves it running, for `_cut_in` to stop."""

        def in_turn() -> T:
            with self._turn:
                return work()

        return await _in_thread(in_turn, abandon_on_cancel=True)

    async def _cut_in(self, work: Callable[[], T]) -> T:
        def at_once() -> T:
            # Again and again, because an interrupt that comes before its command has started does nothing.
            while not self._turn.acquire(timeout=INTERRUPT_EVERY_S):
                self._play.episode.interrupt()
            try:
                return work()
            finally:
                self._turn.release()

        return await _in_thread(at_once)


async def open_sitting(state: TaskState) -> Sitting:
    reset = Reset.parse(state.metadata["reset"])
    # Not abandoned on cancellation, so every box that opens is known to `close_sitting`.
    sitting = _open[state.uuid] = await _in_thread(lambda: Sitting(ToolPlay(local_pool().reset(reset))))
    return sitting


def sitting_of(state: TaskState) -> Sitting:
    if state.uuid not in _open:
        raise ArenaError("This sample has no open episode. The arena scores a box as it is played, and not from a log.")
    return _open[state.uuid]


async def close_sitting(state: TaskState) -> None:
    if sitting := _open.pop(state.uuid, None):
        await sitting.close()


async def _in_thread(work: Callable[[], T], *, abandon_on_cancel: bool = False) -> T:
    """With a limiter of its own: the shared one has 40 places, which long commands could fill."""
    return await to_thread.run_sync(work, abandon_on_cancel=abandon_on_cancel, limiter=CapacityLimiter(1))
