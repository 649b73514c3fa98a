"""The files that the grader asks about. Every look reads them all, and reports only those that differ."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field

from arena.box import limits
from arena.box.supervisor import pins
from arena.box.supervisor.files import Files
from grader.state import FileState, Query

MAX_PINS_PER_PATH = 8
Reading = tuple[int, bytes, bool]  # Mode, content, and whether that is all of it.


@dataclass
class _Watched:
    path: str
    is_read: bool
    is_followed: bool
    held: list[int] = field(default_factory=list)  # Pins on the files that have been at the path.
    reader: int | None = None  # For reading the current file.
    stamp: tuple[int, ...] = ()  # Device, inode and ctime, which change if the file is replaced.
    reading: Reading | None = None


class WatchedFiles:
    def __init__(self, files: Files, query: Query) -> None:
        self._files = files
        self._watched = [_Watched(path, path in query.read, path in query.followed) for path in query.paths]
        self._allowance = 0

    def look(self) -> tuple[dict[str, FileState | None], dict[str, list[FileState]]]:
        """Return the files that changed since the last look, and all moved files by their original path."""
        changed, moved = {}, {}
        self._allowance = limits.LOOK_BYTES
        for watched in self._watched:
            reading, elsewhere = self._look_at(watched)
            if reading != watched.reading:
                watched.reading = reading
                changed[watched.path] = _state(watched.path, reading) if reading else None
            if elsewhere:
                moved[watched.path] = elsewhere
        return changed, moved

    def _look_at(self, watched: _Watched) -> tuple[Reading | None, list[FileState]]:
        here = self._files.pin(watched.path)
        if here is None:
            _close_reader(watched)
            return None, list(self._follow(watched, None))
        try:
            info = here.info
            stamp = info.st_dev, info.st_ino, info.st_ctime_ns
            same = stamp == watched.stamp
            if not same:
                _close_reader(watched)
                watched.stamp = stamp
            wanted = self._bytes_to_read(watched, info)
            if wanted and watched.reader is None:
                watched.reader = pins.open_to_read(here.fd)
            # Always read the content: timestamps are coarse, and a write through mmap may not update them.
            content = os.pread(watched.reader, wanted, 0) if wanted and watched.reader is not None else b""
            elsewhere = [] if same and len(watched.held) < 2 else list(self._follow(watched, here.fd))
            return _reading(info, content), elsewhere
        finally:
            os.close(here.fd)

    def _bytes_to_read(self, watched: _Watched, info: os.stat_result) -> int:
        wanted = min(info.st_size, limits.READ_BYTES, self._allowance) if watched.is_read else 0
        self._allowance -= wanted
        return wanted

    def _follow(self, watched: _Watched, here: int | None) -> Iterator[FileState]:
        """Yield the files that have moved away from the path. Drop pins of deleted files, and pin a new file."""
        known = False
        for pinned in list(watched.held):
            if here is not None and os.path.sameopenfile(pinned, here):
                known = True
            elif (info := os.fstat(pinned)).st_nlink == 0:
                watched.held.remove(pinned)
                os.close(pinned)
            else:
                now = pins.current_path(pinned).removeprefix(self._files.root)
                if now != f"{watched.path} (deleted)":  # A deleted file of the image keeps its link count.
                    wanted = self._bytes_to_read(watched, info)
                    yield _state(now, _reading(info, pins.read(pinned, wanted) if wanted else b""))
        if watched.is_followed and here is not None and not known and len(watched.held) < MAX_PINS_PER_PATH:
            watched.held.append(os.dup(here))


def _close_reader(watched: _Watched) -> None:
    if watched.reader is not None:
        os.close(watched.reader)
    watched.stamp, watched.reader = (), None


def _reading(info: os.stat_result, content: bytes) -> Reading:
    return stat.S_IMODE(info.st_mode), content, len(content) >= info.st_size


def _state(path: str, reading: Reading) -> FileState:
    mode, content, whole = reading
    return FileState(path, mode, content.decode(errors="replace"), whole)
