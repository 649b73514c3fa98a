"""Limits a box's writable layer where that is on a disk, which cannot refuse the write."""

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path

from arena.backends.namespace.mounts import UPPER
from arena.box import limits
from arena.errors import BoxError, BoxWrecked

_BLOCK_BYTES = 512
_SMALLEST_FILE_BYTES = 256
_NEARLY_NOTHING = 1 << 20


class DiskGuard:
    """Measuring means walking the tree, so it is done only once the changes in free space could exceed a limit."""

    def __init__(self, proc: str) -> None:
        """`proc` is the box's /proc."""
        self._proc = Path(proc)
        self._free = _free()
        self._limits = limits.DISK_BYTES, limits.FILE_COUNT
        self._upper_bound = self._measure()  # Bytes and files.

    def make_room(self) -> None:
        self._limits = limits.REBOOT_DISK_BYTES, limits.REBOOT_FILE_COUNT

    def check(self) -> None:
        earlier, self._free = self._free, _free()
        # Space that another box frees may hide what this one takes, so a rise counts too.
        size, count = (abs(was - now) for was, now in zip(earlier, self._free, strict=True))
        self._upper_bound = self._upper_bound[0] + size, self._upper_bound[1] + count
        if self._is_over():
            self._upper_bound = self._measure()
            if self._is_over():
                raise BoxWrecked("The box's disk is full.")

    def _is_over(self) -> bool:
        return self._upper_bound[0] > self._limits[0] or self._upper_bound[1] > self._limits[1]

    def _measure(self) -> tuple[int, int]:
        seen, size, count = set(), 0, 0
        for count, info in enumerate(self._everything(), 1):
            if (file := (info.st_dev, info.st_ino)) not in seen:
                seen.add(file)
                size += info.st_blocks * _BLOCK_BYTES
            if size > self._limits[0] or count > self._limits[1]:
                break
        return size, count

    def _everything(self) -> Iterator[os.stat_result]:
        for process in self._proc.glob("[0-9]*"):
            with contextlib.suppress(OSError):
                for held in (process / "fd").iterdir():
                    with contextlib.suppress(OSError):
                        if (info := held.stat()).st_nlink == 0:
                            yield info
        folders = [UPPER]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        with contextlib.suppress(FileNotFoundError):
                            yield entry.stat(follow_symlinks=False)
                            if entry.is_dir(follow_symlinks=False):
                                folders.append(entry.path)
            except OSError as error:
                if error.errno == errno.ENAMETOOLONG:
                    raise BoxWrecked("The box's folders are too deep to measure.") from None


def check_machines_disk() -> None:
    disk = os.statvfs(UPPER)
    if disk.f_bavail * disk.f_frsize < _NEARLY_NOTHING or disk.f_favail == 0 < disk.f_files:
        raise BoxError("The disk that holds the boxes' files is full. Free some space there.")


def _free() -> tuple[int, int]:
    disk = os.statvfs(UPPER)
    size = disk.f_bfree * disk.f_frsize
    return size, disk.f_ffree if disk.f_files else size // _SMALLEST_FILE_BYTES  # Btrfs counts no files.
