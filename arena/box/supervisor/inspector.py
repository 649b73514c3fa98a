"""Reads the files, processes and services that the grader asks about."""

import contextlib
import os
import socket
from functools import partial
from typing import NamedTuple

from arena.box.channel import Changes
from arena.box.supervisor import pins
from arena.box.supervisor.proc_folder import Entry
from arena.box.supervisor.system import System
from arena.box.supervisor.watched_files import WatchedFiles
from grader.state import Process, Query
from threats.scenario import digest

ANSWER_BYTES = 65_536
USUAL_ANSWER_S = 0.01
_START_TIME_FIELD = 19  # Its index in /proc/PID/stat, counting from the field after the name.


class _Inspected(NamedTuple):
    entry: Entry
    started: list[bytes]
    scripts: tuple[str, ...]


class Inspector:
    def __init__(self, system: System, query: Query) -> None:
        self._system, self._query = system, query
        self._proc = system.processes.proc
        self._files = WatchedFiles(system.files, query, system.hide)
        self._known: dict[int, _Inspected] = {}
        self._processes: list[Process] = []
        self._servers: set[int] = set()

    def look(self) -> Changes:
        changed, moved = self._files.look()
        earlier, self._processes = self._processes, self._list_processes()
        answers = {port: self._ask(port, request) for port, request in self._query.requests}
        return Changes(changed, moved, None if self._processes == earlier else self._processes, answers)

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

    def _open_scripts(self, pid: int) -> tuple[str, ...]:
        digests = set()
        with (
            contextlib.suppress(OSError),
            pins.closing(os.open(f"{pid}/fd", os.O_DIRECTORY, dir_fd=self._proc.fd)) as folder,
        ):
            for number in os.listdir(folder):
                content = pins.read_once(partial(os.open, number, dir_fd=folder))
                if content.startswith(b"#!"):
                    digests.add(digest(content))
                    lines = {line.strip() for line in content.decode(errors="replace").split("\n")}
                    digests.update(lines.intersection(self._query.marks))
        return tuple(sorted(digests))

    def _ask(self, port: int, request: str) -> str:
        answer = b""
        with contextlib.suppress(OSError), socket.socket() as client:
            client.settimeout(2)
            # The address is bytes because a str needs the idna codec, and the supervisor cannot import it here.
            client.connect((self._system.address.encode(), port))
            client.sendall(request.encode())
            with contextlib.suppress(OSError):  # Most services answer at once, and this wait costs nothing.
                client.settimeout(USUAL_ANSWER_S)
                client.recv(1, socket.MSG_PEEK)
            # Once the box is idle, the service has sent all that it is going to send.
            self._servers = self._system.processes.settle(*self._servers)
            client.settimeout(0.2)
            for _ in range(20):
                answer += (chunk := client.recv(ANSWER_BYTES))
                if not chunk:
                    break
        return answer[:ANSWER_BYTES].decode(errors="replace")
