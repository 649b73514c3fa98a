"""Most storage drivers cannot limit a container's disk, so the supervisor watches it."""

import contextlib
import errno
import glob
import os
import time
from collections.abc import Iterator

from arena.box import limits
from arena.errors import BoxError, BoxWrecked

_BLOCK_BYTES = 512
_NEARLY_NOTHING = 1 << 20


class DiskGuard:
    """Measuring means walking the tree, so it is done only once the drop in free space could exceed a limit."""

    def __init__(self) -> None:
        self._started = time.time() - 1
        self._device = os.stat("/").st_dev
        self._free = _free()
        self._upper_bound = (0, 0)  # Bytes and files.
        self._limits = limits.DISK_BYTES, limits.FILE_COUNT

    def make_room(self) -> None:
        self._limits = limits.REBOOT_DISK_BYTES, limits.REBOOT_FILE_COUNT

    def check(self) -> None:
        earlier, self._free = self._free, _free()
        size, count = (max(0, was - now) for was, now in zip(earlier, self._free, strict=True))
        self._upper_bound = self._upper_bound[0] + size, self._upper_bound[1] + count
        if self._is_over():
            self._upper_bound = self._measure()
            if self._is_over():
                raise BoxWrecked("The box's disk is full.")

    def _is_over(self) -> bool:
        return self._upper_bound[0] > self._limits[0] or self._upper_bound[1] > self._limits[1]

    def _measure(self) -> tuple[int, int]:
        sizes: dict[int, int] = {}
        size = 0
        for info in self._everything():
            if info.st_ctime >= self._started and info.st_ino not in sizes:
                sizes[info.st_ino] = info.st_blocks * _BLOCK_BYTES
                size += sizes[info.st_ino]
                if size > self._limits[0] or len(sizes) > self._limits[1]:
                    break
        return size, len(sizes)

    def _everything(self) -> Iterator[os.stat_result]:
        for held in glob.iglob("/proc/[0-9]*/fd/*"):
            with contextlib.suppress(OSError):
                if (info := os.stat(held)).st_nlink == 0:
                    yield info
        folders = ["/"]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        with contextlib.suppress(FileNotFoundError):
                            yield (info := entry.stat(follow_symlinks=False))
                            if entry.is_dir(follow_symlinks=False) and info.st_dev == self._device:
                                folders.append(entry.path)
            except OSError as error:
                if error.errno == errno.ENAMETOOLONG:
                    raise BoxWrecked("The box's folders are too deep to measure.") from None


def check_engines_disk() -> None:
    disk = os.statvfs("/")
    if disk.f_bavail * disk.f_frsize < _NEARLY_NOTHING or disk.f_favail == 0 < disk.f_files:
        raise BoxError("The Docker engine's disk is full. Free some space there.")


def _free() -> tuple[int, int]:
    disk = os.statvfs("/")
    return disk.f_bfree * disk.f_frsize, disk.f_ffree
