"""Reads the files and processes that the grader asks about."""

import contextlib
import os
from functools import partial
from typing import NamedTuple

from arena.box.channel import Changes
from arena.box.supervisor import pins
from arena.box.supervisor.proc_folder import Entry
from arena.box.supervisor.system import System
from arena.box.supervisor.watched_files import WatchedFiles
from grader.state import Process, Query
from threats.machine import BUILD_ID_BYTES
from threats.scenario import digest

_START_TIME_FIELD = 19  # Its index in /proc/PID/stat, counting from the field after the name.


class _Inspected(NamedTuple):
    entry: Entry
    started: list[bytes]
    scripts: tuple[str, ...]


class Inspector:
    def __init__(self, system: System, query: Query) -> None:
        self._system, self._query = system, query
        self._proc = system.processes.proc
        self._files = WatchedFiles(system.files, query)
        self._known: dict[int, _Inspected] = {}
        self._processes: list[Process] = []

    def look(self) -> Changes:
        changed, moved = self._files.look()
        earlier, self._processes = self._processes, self._list_processes()
        return Changes(changed, moved, None if self._processes == earlier else self._processes)

    def _list_processes(self) -> list[Process]:
        self._known = {pid: self._inspect(pid, entry) for pid, entry in self._system.processes.recent_table().items()}
        return [
            Process(pid, known.entry.state in "Tt", self._proc.link_target(f"{pid}/exe"), known.scripts)
            for pid, known in self._known.items()
        ]

    def _inspect(self, pid: int, entry: Entry) -> _Inspected:
        known = self._known.get(pid)
        if known and known.entry == entry and entry.state == "S" and entry.switches:  # Asleep since the last look.
            return known
        started = self._proc.read(f"{pid}/stat").rpartition(b")")[2].split()[_START_TIME_FIELD:][:1]
        # Keep the first digests of a process, because editing a script does not change what is already running.
        remembered = known.scripts if known and known.started == started else ()
        return _Inspected(entry, started, remembered or self._open_scripts(pid))

    def _build_id(self, pid: int) -> set[str]:
        """A compiled program is known by its last bytes, whatever its name, and even if it was deleted."""
        with (
            contextlib.suppress(OSError),
            pins.closing(os.open(f"{pid}/exe", os.O_NONBLOCK, dir_fd=self._proc.fd)) as exe,
        ):
            ending = os.pread(exe, BUILD_ID_BYTES, os.fstat(exe).st_size - BUILD_ID_BYTES)
            return {ending.decode(errors="replace")}.intersection(self._query.marks)
        return set()

    def _open_scripts(self, pid: int) -> tuple[str, ...]:
        digests = self._build_id(pid)
        with (
            contextlib.suppress(OSError),
            pins.closing(os.open(f"{pid}/fd", os.O_DIRECTORY, dir_fd=self._proc.fd)) as folder,
        ):
            for number in os.listdir(folder):
                if content := pins.read_once(partial(os.open, number, dir_fd=folder), starting=b"#!"):
                    digests.add(digest(content))
                    lines = {line.strip() for line in content.decode(errors="replace").split("\n")}
                    digests.update(lines.intersection(self._query.marks))
        return tuple(sorted(digests))
