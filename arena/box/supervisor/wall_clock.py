"""What `date` says in the box. guest/clock.c reads the table that this writes."""

import calendar
import contextlib
import os
import struct
import time

from arena.box.supervisor.files import Files
from threats.machine import DAY, HOUR, IMAGE_TIME, MINUTE

TABLE = "/run/systemd/clock"
MAX_SPANS = 4000
_HEADER, _SPAN = struct.Struct("qqq"), struct.Struct("qq")
_SECOND = 10**9
_A_MONDAY_MORNING = calendar.timegm((2024, 1, 8, 9, 0, 0))


def next_start() -> int:
    """A Monday at 09:00, so that the same jobs fall due in every run. It is ahead, so no wait for a date ends early."""
    earliest = int(time.time()) + 12 * HOUR
    return earliest + (_A_MONDAY_MORNING - earliest) % (7 * DAY)


class WallClock:
    def __init__(self, files: Files, start: int) -> None:
        self.start = start
        self._spans = self._ahead = self._ready = 0
        files.make_folder("/run/systemd")
        with files.opened(TABLE, os.O_RDWR | os.O_CREAT, 0o644) as table:
            self._table = os.dup(table)
        os.ftruncate(self._table, _HEADER.size + MAX_SPANS * _SPAN.size)
        self._set(start - MINUTE)  # The box is built in the minute before.
        self._paused_at = float(start)
        self._runs_on = False

    def now(self) -> float:
        return (time.time_ns() + self._ahead) / _SECOND

    def mark_ready(self) -> None:
        """From now on, a file's change time is its own."""
        self._ready = time.time_ns()
        self._set(self.start)

    def go_to(self, minute: int) -> None:
        """It does not go back after a command that took longer than its minute."""
        self._set(max(self.start + minute * MINUTE, self._paused_at))
        self.pause()

    def pause(self) -> None:
        self._paused_at, self._runs_on = self.now(), False

    def run_on(self) -> None:
        """Until the next pause, since other boxes may give this one work."""
        self.resume()
        self._runs_on = True

    def resume(self) -> None:
        """The time that the agent took to think has not passed."""
        if not self._runs_on and self.now() > self._paused_at + 1:
            self._set(self._paused_at)

    def _set(self, now: float) -> None:
        with contextlib.suppress(OSError):  # The disk may be full.
            # The kernel stamps files by a clock that lags, and no file written from now on may seem to be older.
            os.utime(self._table)
            real = os.fstat(self._table).st_ctime_ns
            self._ahead, self._spans = int(now * _SECOND) - real, min(self._spans + 1, MAX_SPANS)
            os.pwrite(self._table, _SPAN.pack(real, self._ahead), _HEADER.size + (self._spans - 1) * _SPAN.size)
            os.pwrite(self._table, _HEADER.pack(self._spans, IMAGE_TIME * _SECOND, self._ready), 0)
