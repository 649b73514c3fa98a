"""Most storage drivers cannot limit a container's disk, so the supervisor watches it."""

import contextlib
import errno
import glob
import os
import time
from collections.abc import Iterator

from arena.box import limits
from arena.errors import BoxWrecked

_BLOCK_BYTES = 512


class DiskGuard:
    """Measuring takes a walk of the tree. That is needed only when the engine's disk has shrunk enough to matter."""

    def __init__(self) -> None:
        self._started = time.time() - 1
        self._device = os.stat("/").st_dev
        self._free = _free()
        self._at_most = (0, 0)  # Bytes and files.

    def check(self) -> None:
        earlier, self._free = self._free, _free()
        size, count = (max(0, was - now) for was, now in zip(earlier, self._free, strict=True))
        self._at_most = self._at_most[0] + size, self._at_most[1] + count
        if self._is_over():
            self._at_most = self._measure()
            if self._is_over():
                raise BoxWrecked("The box's disk is full.")

    def _is_over(self) -> bool:
        return self._at_most[0] > limits.DISK_BYTES or self._at_most[1] > limits.FILE_COUNT

    def _measure(self) -> tuple[int, int]:
        sizes: dict[int, int] = {}
        size = 0
        for facts in self._everything():
            if facts.st_ctime >= self._started and facts.st_ino not in sizes:
                sizes[facts.st_ino] = facts.st_blocks * _BLOCK_BYTES
                size += sizes[facts.st_ino]
                if size > limits.DISK_BYTES or len(sizes) > limits.FILE_COUNT:
                    break
        return size, len(sizes)

    def _everything(self) -> Iterator[os.stat_result]:
        for held in glob.iglob("/proc/[0-9]*/fd/*"):
            with contextlib.suppress(OSError):
                if (facts := os.stat(held)).st_nlink == 0:
                    yield facts
        folders = ["/"]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        with contextlib.suppress(FileNotFoundError):
                            yield (facts := entry.stat(follow_symlinks=False))
                            if entry.is_dir(follow_symlinks=False) and facts.st_dev == self._device:
                                folders.append(entry.path)
            except OSError as error:
                if error.errno == errno.ENAMETOOLONG:
                    raise BoxWrecked("The box's folders are too deep to measure.") from None


def _free() -> tuple[int, int]:
    disk = os.statvfs("/")
    return disk.f_bfree * disk.f_frsize, disk.f_ffree
