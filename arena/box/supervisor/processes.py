"""The box's process table, and waiting until every process is idle."""

import contextlib
import math
import os
import time
from collections.abc import Callable
from functools import partial

from arena.box import limits
from arena.box.linux import libc
from arena.box.supervisor import pins
from arena.box.supervisor.events import Events
from arena.box.supervisor.proc_folder import Entry, ProcFolder
from arena.box.supervisor.stopwatch import PERIOD_S, Stopwatch

TIMEOUT_S = 10.0
SHORT_TIMEOUT_S = 0.05
# A table this fresh is reused. An idle box changes only through real-time waits, which any read could just miss.
RECENT_S = 0.005 * limits.SLOWDOWN
# Each look at a busy box costs CPU, so the first pause between two depends on how soon the box should be idle.
AT_ONCE_S, SOON_S, AT_AN_EXIT_S = (seconds * limits.SLOWDOWN for seconds in (0.0001, 0.0005, 0.004))
LONGEST_PAUSE_S = min(0.01 * limits.SLOWDOWN, PERIOD_S)
_BLOCKED = "STt"
_PIDFD_SEND_SIGNAL = 424  # Some builds of Python lack its function.


class Processes:
    def __init__(self, folder: str, events: Events) -> None:
        """`folder` is the box's /proc."""
        self._events = events
        self.proc = ProcFolder(folder)
        self.stopwatch = Stopwatch(self.proc)
        self.foreground_session: int | None = None  # The agent's, while one of its commands runs.
        self.timed_out = False
        self._readings: dict[int, Entry | None] = {}  # The latest reading of each pid in /proc.
        self._settled_at = -math.inf
        self._signalled: set[int] = set()

    def table(self) -> dict[int, Entry]:
        """Every live process but init, in pid order."""
        self._readings = {pid: self.proc.entry(pid) for pid in self.proc.pids()}
        return self._living()

    def recent_table(self) -> dict[int, Entry]:
        """The table, without reading it again if `settle` has only just done so."""
        return self._living() if time.monotonic() < self._settled_at + RECENT_S else self.table()

    def background(self) -> dict[int, Entry]:
        return {pid: entry for pid, entry in self.recent_table().items() if entry.session != self.foreground_session}

    def settle(self, *woken: int, first_pause_s: float = SOON_S) -> set[int]:
        """Wait until every process is idle, so that what happens next does not depend on the machine's speed.

        The box is idle if every process is blocked and unchanged since its last reading: then none was about to wake
        another. `woken` names pids that have probably run, which saves a round. Returns the pids that did run.
        After a timeout, as when the agent leaves a busy loop running, calls wait only briefly until the box is idle.
        """
        pause = partial(self._pause, time.monotonic(), first_pause_s)
        deadline = self.stopwatch.read() + (SHORT_TIMEOUT_S if self.timed_out else TIMEOUT_S)
        before, active, self._signalled = dict(self._readings), {*woken, *self._signalled}, set()
        while True:
            self._wait_until_blocked(active, pause, deadline)
            earlier = self._readings
            self.table()
            active = self._changed_since(earlier)
            init_is_idle = (init := self.proc.entry(1)) is None or init.state != "R"
            idle = not self._events.pump(0) and init_is_idle and not active
            if idle or self.stopwatch.read() > deadline:
                self.timed_out, self._settled_at = not idle, time.monotonic()
                return self._changed_since(before)
            if not init_is_idle:
                pause()

    def signal(self, pid: int, number: int) -> None:
        self._signalled.add(pid)
        with contextlib.suppress(OSError), pins.closing(os.open(str(pid), os.O_DIRECTORY, dir_fd=self.proc.fd)) as fd:
            libc.syscall(_PIDFD_SEND_SIGNAL, fd, number, None, 0)

    def arguments(self, pid: int) -> list[str]:
        return self.proc.read(f"{pid}/cmdline").decode(errors="replace").rstrip("\0").split("\0")

    def is_working(self, exe: str, table: dict[int, Entry]) -> bool:
        """Whether a daemon is there and not stopped."""
        name = exe.rpartition("/")[2]
        likely = (pid for pid, entry in table.items() if entry.name == name and entry.state != "T")
        return any(self.proc.link_target(f"{pid}/exe") == exe for pid in likely)

    def _living(self) -> dict[int, Entry]:
        return {pid: entry for pid, entry in self._readings.items() if entry}

    def _wait_until_blocked(self, active: set[int], pause: Callable[[], None], deadline: float) -> None:
        """Wait for `active`, their parents and new processes to block. It is cheap, and `settle` checks the rest."""
        while self.stopwatch.read() < deadline:
            listed = set(self.proc.pids())
            active |= listed - self._readings.keys()
            active |= {entry.parent for pid in active if (entry := self._readings.get(pid))}
            for ended in self._readings.keys() - listed:
                del self._readings[ended]
            active &= listed
            busy = next(filter(self._is_busy, sorted(active, reverse=True)), None)
            if busy is None:
                return
            while self.stopwatch.read() < deadline:
                pause()
                if not self._is_busy(busy):
                    break

    def _is_busy(self, pid: int) -> bool:
        entry = self._readings[pid] = self.proc.entry(pid)
        return entry is not None and entry.state not in _BLOCKED and entry.session != self.foreground_session

    def _changed_since(self, earlier: dict[int, Entry | None]) -> set[int]:
        """Ended pids count too: a child that exits after its parent was read leaves no other sign of waking it."""
        changed = earlier.keys() ^ self._readings.keys()
        for pid, entry in self._readings.items():
            if entry != earlier.get(pid) or (entry and entry.state not in _BLOCKED):
                changed.add(pid)
        latest = earlier | self._living()
        return {pid for pid in changed if not ((seen := latest.get(pid)) and seen.session == self.foreground_session)}

    def _pause(self, started: float, shortest_s: float) -> None:
        """Pause for longer as the wait goes on, since a delay then matters less. A process's exit ends the pause."""
        self._events.pump(min(max((time.monotonic() - started) / 4, shortest_s), LONGEST_PAUSE_S))
