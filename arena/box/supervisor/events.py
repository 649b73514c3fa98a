"""The supervisor's event loop. It has one thread, so every wait goes through here to keep serving the box."""

import select
import time
from collections.abc import Callable

GUARD_PERIOD_S = 0.1


class Events:
    def __init__(self) -> None:
        self._handlers: dict[int, Callable[[], None]] = {}
        self._poll = select.epoll()
        self._guards: list[Callable[[], None]] = []
        self._guard_due = 0.0

    def watch(self, fd: int, handler: Callable[[], None], *, writing: bool = False) -> None:
        self._handlers[fd] = handler
        self._poll.register(fd, select.EPOLLOUT if writing else select.EPOLLIN)

    def forget(self, fd: int) -> None:
        if self._handlers.pop(fd, None):
            self._poll.unregister(fd)

    def guard(self, check: Callable[[], None]) -> None:
        """Call `check` ten times a second, to enforce a limit that the kernel does not."""
        self._guards.append(check)

    def pump(self, wait_s: float | None) -> bool:
        """Handle one source that is ready, and say whether there was any. It may return before `wait_s` is up."""
        if self._guards:
            if time.monotonic() >= self._guard_due:
                for check in self._guards:
                    check()
                self._guard_due = time.monotonic() + GUARD_PERIOD_S
            wait_s = GUARD_PERIOD_S if wait_s is None else min(wait_s, GUARD_PERIOD_S)
        # Wait in select, because epoll rounds up to whole milliseconds and many programs finish within one.
        if wait_s != 0 and not select.select([self._poll], [], [], wait_s)[0]:
            return False
        ready = {fd for fd, _ in self._poll.poll(0)}
        if not ready:
            return False
        # The chosen source moves to the back of the queue, so that a flood on one cannot starve the others.
        fd = next(fd for fd in self._handlers if fd in ready)
        handler = self._handlers[fd] = self._handlers.pop(fd)
        handler()
        return True
