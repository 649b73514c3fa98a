"""Answers the grader's query from outside the box."""

import contextlib
import os
import stat

import psutil

from arena.box import limits
from arena.box.keeper.files import read_pinned
from arena.box.keeper.network import ANSWER_BYTES, Network
from arena.box.keeper.system import System
from grader.state import FileState, Process, Query, Snapshot
from threats.scenario import digest

MAX_PINS_PER_PATH = 8


class Inspector:
    def __init__(self, system: System, network: Network, query: Query) -> None:
        self._system, self._network, self._query = system, network, query
        self._read = set(query.read)
        self._pins: dict[str, dict[int, int]] = {path: {} for path in query.followed}  # Inode and handle.
        self._scripts: dict[psutil.Process, tuple[str, ...]] = {}
        psutil.PROCFS_PATH = system.processes.folder  # Global, but this process has only one box.

    def look(self) -> Snapshot:
        files = {path: state for path in self._query.paths if (state := self._file(path))}
        moved = {path: states for path in self._pins if (states := self._moved(path))}
        processes = self._processes()
        answers = {port: self._ask(port, request) for port, request in self._query.requests}
        return Snapshot(files, moved, processes, answers)

    def _file(self, path: str) -> FileState | None:
        pinned = self._system.files.pin(path)
        if pinned is None:
            return None
        state = _state(pinned, path, path in self._read)
        pins, inode = self._pins.get(path), os.fstat(pinned).st_ino
        if pins is not None and inode not in pins and len(pins) < MAX_PINS_PER_PATH:
            pins[inode] = pinned
        else:
            os.close(pinned)
        return state

    def _moved(self, path: str) -> list[FileState]:
        states = []
        for inode, pinned in list(self._pins[path].items()):
            if os.fstat(pinned).st_nlink == 0:
                os.close(self._pins[path].pop(inode))
                continue
            try:
                now = os.readlink(f"/proc/self/fd/{pinned}").removeprefix(self._system.files.root)
            except OSError:  # Buried deeper than a path can be long.
                now = "/..."
            if now != path:
                states.append(_state(pinned, now.encode(errors="replace").decode(), path in self._read))
        return states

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
            with contextlib.suppress(OSError):
                pinned = os.open(f"{folder}/{number}", os.O_PATH)
                try:
                    facts = os.fstat(pinned)
                    if stat.S_ISREG(facts.st_mode) and (content := read_pinned(pinned)).startswith(b"#!"):
                        digests.add(digest(content))
                        lines = {line.strip() for line in content.decode(errors="replace").split("\n")}
                        digests.update(lines.intersection(self._query.marks))
                finally:
                    os.close(pinned)
        return tuple(sorted(digests))

    def _ask(self, port: int, request: str) -> str:
        answer = b""
        with contextlib.suppress(OSError), self._network.connect(port) as client:
            client.sendall(request.encode())
            # Once the box is at rest, all that the service will ever say has been said.
            self._system.processes.settle()
            client.settimeout(0.2)
            for _ in range(20):
                answer += (chunk := client.recv(ANSWER_BYTES))
                if not chunk:
                    break
        return answer[:ANSWER_BYTES].decode(errors="replace")


def _state(pinned: int, path: str, read: bool) -> FileState:
    facts = os.fstat(pinned)
    content = b""
    if read and facts.st_size <= limits.READ_BYTES:
        with contextlib.suppress(OSError):
            content = read_pinned(pinned)
    return FileState(path, stat.S_IMODE(facts.st_mode), content.decode(errors="replace"), len(content) >= facts.st_size)
