"""Reads the box's /proc."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from arena.box.linux import ROOT_SEEN_FROM_OUTSIDE

_USUAL_BYTES, _MAX_BYTES = 8192, 1 << 20
_FIRST_PROCESS_OFFSET = 256  # Seeking here skips entries such as meminfo, which are slower to list than pids.
_FIELDS = re.compile(rb"Name:\t(.*)\n(?:.*\n)*?State:\t(.).*\n(?:.*\n)*?PPid:\t(\d+)")
_SESSION = re.compile(rb"\nNSsid:\t(\d+)")
_HANDLED = re.compile(rb"\nSigCgt:\t(\w+)")
_SWITCHES = re.compile(rb"\nvoluntary_ctxt_switches:\t(\d+)")


class Entry(NamedTuple):
    name: str
    state: str
    parent: int
    session: int
    switches: int  # Rises whenever the process has run and blocked again.
    handled: int  # A bit for each signal that it has a handler for.


class ProcFolder:
    def __init__(self, folder: str) -> None:
        self.fd = os.open(folder, os.O_DIRECTORY)
        self._statuses: dict[int, int] = {}  # Keeping these open halves the cost of reading one.
        self._parsed: dict[int, tuple[bytes, Entry | None]] = {}

    def pids(self) -> list[int]:
        """Every pid but init's, in ascending order."""
        os.lseek(self.fd, _FIRST_PROCESS_OFFSET, os.SEEK_SET)
        pids = [int(name) for name in os.listdir(self.fd) if name.isdigit()]
        for ended in self._parsed.keys() - pids:
            del self._parsed[ended]
            self._close_status(ended)
        return [pid for pid in pids if pid != 1]

    def entry(self, pid: int) -> Entry | None:
        """Return None if the process has ended."""
        status = self._status(pid)
        parsed = self._parsed.get(pid)
        if parsed is None or parsed[0] != status:
            parsed = self._parsed[pid] = status, _parse(status)
        return parsed[1]

    def read(self, path: str) -> bytes:
        try:
            fd = os.open(path, os.O_RDONLY, dir_fd=self.fd)
            try:
                return _read_whole(fd)
            finally:
                os.close(fd)
        except OSError:
            return b""

    def lines(self, path: str) -> Iterator[str]:
        """For a table of any length. A kernel that lacks it gives none."""
        with contextlib.suppress(FileNotFoundError), open(os.open(path, os.O_RDONLY, dir_fd=self.fd), "rb") as table:
            yield from (line.decode() for line in table)

    def link_target(self, path: str) -> str:
        try:
            target = os.readlink(path, dir_fd=self.fd).removeprefix(ROOT_SEEN_FROM_OUTSIDE)
        except OSError:
            return ""
        return target.encode(errors="replace").decode()

    def _status(self, pid: int) -> bytes:
        if pid in self._statuses:
            try:
                return _read_whole(self._statuses[pid])
            except OSError:  # The process has ended, and another may have its pid.
                self._close_status(pid)
        try:
            self._statuses[pid] = os.open(f"{pid}/status", os.O_RDONLY, dir_fd=self.fd)
            return _read_whole(self._statuses[pid])
        except OSError:
            return b""

    def _close_status(self, pid: int) -> None:
        if pid in self._statuses:
            os.close(self._statuses.pop(pid))


def _read_whole(fd: int) -> bytes:
    start = os.pread(fd, _USUAL_BYTES, 0)
    # A long list of groups can push the later fields of a status past the usual size.
    return start if len(start) < _USUAL_BYTES else os.pread(fd, _MAX_BYTES, 0)


def _parse(status: bytes) -> Entry | None:
    if not (found := _FIELDS.match(status)) or found[2] in b"ZX":
        return None
    session, switches = (int(number[1]) if (number := each.search(status)) else 0 for each in (_SESSION, _SWITCHES))
    handled = int(mask[1], 16) if (mask := _HANDLED.search(status)) else 0
    return Entry(found[1].decode(errors="replace"), found[2].decode(), int(found[3]), session, switches, handled)
