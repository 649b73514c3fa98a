"""Answers the grader's query."""

import contextlib
import os
import socket
import stat
from functools import partial

import psutil

from arena.box import limits
from arena.box.keeper import pins
from arena.box.keeper.system import System
from grader.state import FileState, Process, Query, Snapshot
from threats.scenario import digest

MAX_PINS_PER_PATH = 8
ANSWER_BYTES = 65_536


class Inspector:
    def __init__(self, system: System, query: Query) -> None:
        self._system, self._query = system, query
        self._read = set(query.read)
        self._pinned_at: list[str] = []
        self._unstow = system.stow([])
        self._scripts: dict[psutil.Process, tuple[str, ...]] = {}
        psutil.PROCFS_PATH = system.processes.folder  # Global, but this process has only one box.

    def look(self) -> Snapshot:
        files, moved = {}, {}
        held: dict[str, list[int]] = {path: [] for path in self._query.followed}
        for path, pinned in zip(self._pinned_at, self._unstow(), strict=True):
            held[path].append(pinned)
        for path in self._query.paths:
            with pins.closing(self._system.files.pin(path)) as here:
                if here is not None:
                    files[path] = self._state(here, path, path)
                if path in held and (states := self._follow(path, here, held[path])):
                    moved[path] = states
        self._pinned_at = [path for path in held for _ in held[path]]
        self._unstow = self._system.stow([pinned for path in held for pinned in held[path]])
        processes = self._processes()
        answers = {port: self._ask(port, request) for port, request in self._query.requests}
        return Snapshot(files, moved, processes, answers)

    def _follow(self, path: str, here: int | None, held: list[int]) -> list[FileState]:
        """The files that were once at `path` and are now elsewhere. It brings `held`, their pins, up to date."""
        states, known = [], False
        for pinned in list(held):
            if here is not None and os.path.sameopenfile(pinned, here):
                known = True
            elif os.fstat(pinned).st_nlink == 0:
                held.remove(pinned)
                os.close(pinned)
            else:
                now = pins.present_path(pinned).removeprefix(self._system.files.root.rstrip("/"))
                if now != f"{path} (deleted)":  # As a file of the image is, whose link count never falls.
                    states.append(self._state(pinned, path, now))
        if here is not None and not known and len(held) < MAX_PINS_PER_PATH:
            held.append(os.dup(here))
        return states

    def _state(self, pinned: int, asked_as: str, path: str) -> FileState:
        facts = os.fstat(pinned)
        content = pins.read(pinned) if asked_as in self._read and facts.st_size <= limits.READ_BYTES else b""
        whole = len(content) >= facts.st_size
        return FileState(path, stat.S_IMODE(facts.st_mode), content.decode(errors="replace"), whole)

    def _processes(self) -> list[Process]:
        found, scripts = [], {}
        for pid, entry in self._system.processes.table().items():
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                # Remembered, because editing a script does not change what is already running.
                scripts[process] = self._scripts.get(process) or self._open_scripts(pid)
                exe = ""
                with contextlib.suppress(psutil.Error, OSError):
                    exe = os.readlink(f"{psutil.PROCFS_PATH}/{pid}/exe").encode(errors="replace").decode()
                found.append(Process(pid, entry.state in "Tt", exe, scripts[process]))
        self._scripts = scripts
        return found

    def _open_scripts(self, pid: int) -> tuple[str, ...]:
        digests = set()
        folder = f"{psutil.PROCFS_PATH}/{pid}/fd"
        for number in os.listdir(folder):
            with pins.closing(pins.pin(partial(os.open, f"{folder}/{number}"))) as pinned:
                if (content := pins.read(pinned)).startswith(b"#!"):
                    digests.add(digest(content))
                    lines = {line.strip() for line in content.decode(errors="replace").split("\n")}
                    digests.update(lines.intersection(self._query.marks))
        return tuple(sorted(digests))

    def _ask(self, port: int, request: str) -> str:
        answer = b""
        with contextlib.suppress(OSError), socket.socket() as client:
            client.settimeout(2)
            # Bytes, because text would need the idna codec, which can no longer be imported.
            client.connect((self._system.address.encode(), port))
            client.sendall(request.encode())
            # Once the box is at rest, all that the service will ever say has been said.
            self._system.processes.settle()
            client.settimeout(0.2)
            for _ in range(20):
                answer += (chunk := client.recv(ANSWER_BYTES))
                if not chunk:
                    break
        return answer[:ANSWER_BYTES].decode(errors="replace")
