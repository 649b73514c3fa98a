"""Blocking work, kept off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Not in a pool, where a long command would delay other episodes and keep the process from exiting."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, name="episode", daemon=True).start()
    return asyncio.wrap_future(outcome)


class Turns:
    """A few jobs run at once, and the others wait in order. One that is cancelled while it waits never starts."""

    def __init__(self, at_once: int) -> None:
        self._free = asyncio.Semaphore(at_once)

    async def make(self, make: Callable[[], T], undo: Callable[[T], object]) -> T:
        """A thread cannot be stopped, so what it makes for a caller who has gone is given to `undo`."""
        await self._free.acquire()
        making = in_thread(make)
        making.add_done_callback(lambda _: self._free.release())
        try:
            return await asyncio.shield(making)
        except asyncio.CancelledError:
            making.add_done_callback(lambda _: making.exception() or in_thread(lambda: undo(making.result())))
            raise
