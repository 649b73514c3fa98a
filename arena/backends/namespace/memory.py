"""Limits a box's memory where no cgroup does, and tells whose fault it was when the kernel ends a process."""

import contextlib
import os
import re
import signal
from collections.abc import Sequence

from arena.box import limits
from arena.box.supervisor.processes import Processes
from arena.errors import BoxError

_HITS = re.compile(rb"^(?:oom )?(\d+)$", re.MULTILINE)  # Version 1 has files that hold only this count.
_KILLS = re.compile(rb"^oom_kill (\d+)", re.MULTILINE)
_OWN_KIB = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)", re.MULTILINE)


class MemoryEvents:
    def __init__(self, counters: Sequence[int]) -> None:
        """Takes the open counter files of the box's memory cgroup, if it has one."""
        self._counters = counters

    def limit_was_hit(self) -> bool:
        """At any time. One hit can lead to several kills, so a later death may still be the agent's doing."""
        return self._count(_HITS) > 0

    def check(self) -> None:
        if self._count(_KILLS) and not self.limit_was_hit():
            raise BoxError("The machine ran out of memory, and ended a process in the box. Play fewer at once.")

    def _count(self, pattern: re.Pattern[bytes]) -> int:
        return sum(int(count) for file in self._counters for count in pattern.findall(os.pread(file, 4096, 0)))


def enforce_memory_limit(processes: Processes) -> None:
    """Do a memory cgroup's job: end the largest processes until the rest fit."""
    sizes = {}
    for pid in processes.proc.pids():
        with contextlib.suppress(ValueError):
            sizes[pid] = sum(map(int, _OWN_KIB.findall(processes.proc.read(f"{pid}/status")))) << 10
    total = 0
    for pid in sorted(sizes, key=sizes.__getitem__):
        total += sizes[pid]
        if total > limits.MEMORY_BYTES:
            processes.signal(pid, signal.SIGKILL)
