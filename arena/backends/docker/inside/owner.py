"""The supervisor's end of the container's standard streams."""

import contextlib
import fcntl
import glob
import mmap
import os
import stat
import time

from arena.backends.docker.seal import KEY_BYTES, Seal
from arena.box.supervisor.owner import Owner
from arena.errors import BoxWrecked

_CHECK_PERIOD_S = 1.0


class SealedOwner(Owner):
    def __init__(self) -> None:
        # Move the streams to high numbers, so that the common `echo text > /proc/1/fd/1` cannot corrupt them.
        super().__init__(fcntl.fcntl(0, fcntl.F_DUPFD, 20), fcntl.fcntl(1, fcntl.F_DUPFD, 20))
        # The supervisor's /proc/1/mem is masked and its children's is not, so they get no copy of the key.
        key = mmap.mmap(-1, KEY_BYTES, flags=mmap.MAP_PRIVATE)
        key.madvise(mmap.MADV_DONTFORK)
        filled = 0
        while filled < KEY_BYTES and (count := os.readv(0, [memoryview(key)[filled:]])):
            filled += count
        self._seal = Seal(key)
        self._check_due = 0.0
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(null, stream)
        os.close(null)

    def note_request(self, line: bytes) -> None:
        self._seal.record_request(line)

    def answer(self, line: bytes) -> None:
        self.write(self._seal.sign(line) + line)

    def check_pipe(self) -> None:
        """The container ends when its input closes, which never happens if a process in the box holds a write end."""
        if time.monotonic() < self._check_due:
            return
        self._check_due = time.monotonic() + _CHECK_PERIOD_S
        name = os.readlink(f"/proc/self/fd/{self.incoming}")
        for held in glob.iglob("/proc/[0-9]*/fd/*"):
            with contextlib.suppress(OSError):
                if not held.startswith("/proc/1/") and os.readlink(held) == name and self._is_a_new_writer(held):
                    raise BoxWrecked("Something in the box holds its init's pipes.")

    def _is_a_new_writer(self, held: str) -> bool:
        # A child that the supervisor has only just forked still has the supervisor's own end.
        return bool(os.lstat(held).st_mode & ~os.lstat(f"/proc/self/fd/{self.incoming}").st_mode & stat.S_IWUSR)
