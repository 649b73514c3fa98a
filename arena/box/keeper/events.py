"""The keeper has one thread. Whenever it waits, it waits here, so that it keeps answering the box."""

import select
from collections.abc import Callable


class Events:
    def __init__(self) -> None:
        self._handlers: dict[int, Callable[[], None]] = {}

    def watch(self, fd: int, handler: Callable[[], None]) -> None:
        self._handlers[fd] = handler

    def forget(self, fd: int) -> None:
        self._handlers.pop(fd, None)

    def pump(self, wait_s: float | None) -> bool:
        """Handle one readable source, and say whether there was any."""
        ready = select.select(list(self._handlers), [], [], wait_s)[0]
        if not ready:
            return False
        # To the back of the queue, so that a flood on one source cannot starve the others.
        handler = self._handlers[ready[0]] = self._handlers.pop(ready[0])
        handler()
        return True
