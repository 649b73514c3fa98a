"""The box's process table, and waiting for it to come to rest."""

import contextlib
import os
import re
import signal
import time
from typing import NamedTuple

from arena.box.keeper.events import Events

PATIENCE_S = 10.0
RESTLESS_PATIENCE_S = 0.05
_USUAL_BYTES, _MOST_BYTES = 8192, 1 << 20
_FIELDS = re.compile(
    rb"Name:\t(.*)\n(?s:.*?)State:\t(.)(?s:.*?)\nPPid:\t(\d+)"
    rb"(?:(?s:.*?)\nNSsid:\t(\d+)(?s:.*)\nvoluntary_ctxt_switches:\t(\d+))?"  # gVisor has neither.
)


class Entry(NamedTuple):
    name: str
    state: str
    parent: int
    session: int
    switches: int  # Rises whenever the process has run and blocked again.


class Processes:
    def __init__(self, folder: str, events: Events) -> None:
        """`folder` is the box's /proc."""
        self.folder, self._events = folder, events
        self._fd = os.open(folder, os.O_DIRECTORY)
        self._keeper_is_init = os.getpid() == 1
        self.foreground_session: int | None = None  # The agent's, while one of its commands runs.
        self._restless = False

    def pids(self) -> list[int]:
        return [int(name) for name in os.listdir(self._fd) if name.isdigit() and name != "1"]

    def table(self) -> dict[int, Entry]:
        """Every live process but init, in pid order."""
        return self._living(self.pids())

    def background(self) -> dict[int, Entry]:
        return self._in_background(self.table())

    def _living(self, pids: list[int]) -> dict[int, Entry]:
        table = {}
        for pid in pids:
            if found := _FIELDS.match(self.read(f"{pid}/status")):
                name, state, parent, session, switches = found.groups()
                with contextlib.suppress(ProcessLookupError):
                    numbers = int(parent), int(session or os.getsid(pid)), int(switches or 0)
                    table[pid] = Entry(name.decode(errors="replace"), state.decode(), *numbers)
        return {pid: entry for pid, entry in table.items() if entry.state not in "ZX"}

    def _in_background(self, table: dict[int, Entry]) -> dict[int, Entry]:
        return {pid: entry for pid, entry in table.items() if entry.session != self.foreground_session}

    def settle(self) -> dict[int, Entry]:
        """Wait until nothing is running, so that what happens next does not depend on the machine's speed.

        Two equal readings with everything blocked prove a moment when nobody was about to wake anybody. A box in
        which the agent has left something spinning is waited for once, and after that only briefly.
        """
        deadline = time.monotonic() + (RESTLESS_PATIENCE_S if self._restless else PATIENCE_S)
        previous = None
        while True:
            pids = self.pids()
            living = self._living(pids)
            # A child that ends after its parent was read leaves no other sign that the parent is now awake.
            table, ended = self._in_background(living), set(pids) - set(living)
            blocked = all(entry.state in "STt" for entry in table.values()) and self._init_is_idle()
            if self._events.pump(0):
                blocked = False
            elif not blocked:
                time.sleep(0.0003)
            if blocked and (table, ended) == previous:
                self._restless = False
                return table
            if time.monotonic() > deadline:
                self._restless = True
                return table
            previous = (table, ended) if blocked else None

    def signal(self, pid: int, number: int) -> None:
        with contextlib.suppress(OSError):
            if self._keeper_is_init:
                os.kill(pid, number)
                return
            fd = os.open(str(pid), os.O_DIRECTORY, dir_fd=self._fd)
            try:
                signal.pidfd_send_signal(fd, number)
            finally:
                os.close(fd)

    def arguments(self, pid: int) -> list[str]:
        return self.read(f"{pid}/cmdline").decode(errors="replace").rstrip("\0").split("\0")

    def is_working(self, exe: str, table: dict[int, Entry]) -> bool:
        """Whether a daemon is there and not stopped."""
        for pid, entry in table.items():
            with contextlib.suppress(OSError):
                likely = exe.endswith(f"/{entry.name}") and entry.state != "T"
                if likely and os.readlink(f"{pid}/exe", dir_fd=self._fd) == exe:
                    return True
        return False

    def _init_is_idle(self) -> bool:
        return self._keeper_is_init or b"(init) R" not in self.read("1/stat")

    def read(self, path: str) -> bytes:
        try:
            fd = os.open(path, os.O_RDONLY, dir_fd=self._fd)
            try:
                start = os.read(fd, _USUAL_BYTES)
                # A long list of groups would otherwise push the rest of a status out of sight.
                return start + os.read(fd, _MOST_BYTES) if len(start) == _USUAL_BYTES else start
            finally:
                os.close(fd)
        except OSError:
            return b""
