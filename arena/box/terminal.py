"""The owner's end of a box's terminal. One thread drives it, another takes its output, and any may type."""

import base64
import re
import threading
import time
from collections.abc import Callable
from typing import Any

from arena.box.channel import Output, Screenful
from arena.box.escapes import Filter, without_codes
from arena.box.supervisor.shell import Capture

MAX_WAITING_KEYS = 1 << 18  # Later ones are dropped.


class Terminal:
    def __init__(self, ask: Callable[..., Any], wake: Callable[[], None]) -> None:
        self._ask, self._wake = ask, wake
        self.held: str | None = None  # The command that bash has read, and waits to run.
        self._filter = Filter()
        self._changed = threading.Condition()
        self._keys, self._size, self._kill = "", (80, 24), False
        self._unread, self._is_awaited, self._closed = "", False, False

    def type(self, keys: str) -> None:
        """Even with no keys, this ends the wait of `await_command`."""
        with self._changed:
            self._keys = (self._keys + keys)[:MAX_WAITING_KEYS]
        self._wake()

    def resize(self, columns: int, rows: int) -> None:
        self._size = columns, rows
        self._wake()

    def kill(self) -> None:
        """End the running command, whatever signals it ignores."""
        self._kill = True
        self._wake()

    def read(self) -> str:
        """Wait for output. It is empty once the box is closed."""
        with self._changed:
            self._is_awaited = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._unread or self._closed)
            text, self._unread, self._is_awaited = self._unread, "", False
            return text

    def await_command(self, prompt: str) -> str | None:
        """Wait a moment. A command that this returns is dropped by the next call, unless it has been run."""
        self._kill = False
        self.held = self._attend("await_command", prompt=prompt)[0].command
        return self.held

    def run(self, timeout_s: float) -> Output:
        """Run the held command. It has no time limit, but a replay would stop it after `timeout_s`."""
        self.held, capture, started = None, Capture(), time.monotonic()
        while True:
            kill, self._kill = self._kill, False
            screenful, shown = self._attend("run_command", kill=kill)
            capture.add(without_codes(shown).encode())
            if screenful.exit_code is not None:
                return Output(
                    stdout=re.sub(r"\r+\n?", "\n", capture.text()),
                    exit_code=screenful.exit_code,
                    truncated=bool(capture.omitted),
                    interactive=screenful.used_keys or time.monotonic() - started > timeout_s,
                )

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _attend(self, verb: str, **arguments: object) -> tuple[Screenful, str]:
        with self._changed:
            keys, self._keys = self._keys, ""
        screenful = Screenful(**self._ask(verb, keys=keys, size=self._size, **arguments))
        shown = self._filter.passed(base64.b64decode(screenful.printed))
        # Waiting until the reader is back for more slows a flood, and loses nothing if this step ends the episode.
        with self._changed:
            self._unread = shown
            self._changed.notify_all()
            self._changed.wait_for(lambda: not shown or self._closed or (self._is_awaited and not self._unread))
        return screenful, shown
