"""Times every wait for a box. It leaves out time that the machine withheld, so a slow machine changes no score."""

import math
import os
import time

from arena.box import limits
from arena.box.supervisor.proc_folder import ProcFolder
from arena.errors import BoxError, BoxWrecked

PERIOD_S = 0.1
FAIR_SHARE = 0.25  # A box that has work to do loses no time while it gets this much of a core.
LONGEST_GAP_S = 0.3  # Between two readings. In a longer one, the supervisor itself may have been held up.
# A process that ends between two readings may leave no other sign of its work. With less credit than this for each,
# a chain of short ones could pass for a starved box.
FORK_S = 0.005
_TICKS_PER_S = os.sysconf("SC_CLK_TCK")
_TIMES = slice(11, 15)  # A process's own and its children's, in /proc/PID/stat, after the name.
_BUSY_TIMES = slice(1, 4)  # In /proc/stat.


class Stopwatch:
    def __init__(self, proc: ProcFolder) -> None:
        self._proc = proc
        self.has_peers = False  # Then it may be waiting for another box's work.
        self.restart(math.inf)

    def restart(self, extra_s: float) -> None:
        """A request begins. `extra_s` is added to its limits."""
        self._extra_s, self._seconds = extra_s, 0.0
        self._started = self._read_at = time.monotonic()
        self._used: dict[int, float] = {}
        self._others_work = self._work_outside()

    def read(self) -> float:
        """Seconds since the restart. Call it often, because it also enforces the request's limits."""
        now = time.monotonic()
        if (gap := now - self._read_at) < PERIOD_S:
            return self._seconds + gap / limits.SLOWDOWN
        work, waiting = self._sample()
        earlier, self._others_work = self._others_work, self._work_outside()
        # Under emulation a pause takes as long as ever, and only the time spent working is discounted.
        busy = gap if waiting else min(gap, work + self._others_work - earlier)
        passed = gap - busy * (1 - 1 / limits.SLOWDOWN)
        self._seconds += min(passed, max(work / limits.SLOWDOWN / FAIR_SHARE, 0 if waiting else LONGEST_GAP_S))
        self._read_at = now
        if self._seconds > limits.BOX_TIME_S + self._extra_s:
            raise BoxWrecked("The box is too busy to answer.")
        if now - self._started > (limits.REAL_TIME_S + 2 * self._extra_s) * limits.SLOWDOWN:
            raise BoxError("The machine gave the box too little CPU. Play fewer episodes at once.")
        return self._seconds

    def _work_outside(self) -> float:
        """Under emulation, the CPU time so far of whatever else the box may be waiting for."""
        if limits.SLOWDOWN == 1:
            return 0.0
        if not self.has_peers:
            return time.process_time()
        return sum(map(int, self._proc.read("stat").split()[_BUSY_TIMES])) / _TICKS_PER_S

    def _sample(self) -> tuple[float, bool]:
        """The CPU time that the box has used since the last sample, and whether any of it wants more now."""
        earlier, self._used, waiting = self._used, {}, False
        for pid in (1, *self._proc.pids()):
            if fields := self._proc.read(f"{pid}/stat").rpartition(b")")[2].split():
                self._used[pid] = sum(map(int, fields[_TIMES])) / _TICKS_PER_S
                waiting |= fields[0] == b"R"
        if not earlier:
            return 0.0, waiting
        forks = max(0, max(self._used, default=0) - max(earlier))
        return forks * FORK_S + sum(max(0, used - earlier.get(pid, 0)) for pid, used in self._used.items()), waiting
