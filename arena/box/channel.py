"""Messages between a box's owner and its supervisor. They are lines of JSON, which is safe to parse if forged."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

from grader.state import FileState, Process, Snapshot

MAX_MESSAGE_BYTES = 256 << 20
CHUNK_BYTES = 1 << 16
# Ctrl-C is the only thing that an owner may send while it waits for an answer. JSON never holds this byte.
INTERRUPT = b"\x03"


@dataclasses.dataclass(frozen=True)
class Output:
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    timed_out: bool = False
    truncated: bool = False


@dataclasses.dataclass(frozen=True)
class ListedProcess:
    pid: int
    parent: int
    user: str
    command: str


@dataclasses.dataclass(frozen=True)
class Changes:
    """A snapshot that leaves out unchanged files, and the process list if that is unchanged."""

    files: dict[str, FileState | None]  # None for one that has gone.
    moved: dict[str, list[FileState]]
    processes: list[Process] | None

    def applied_to(self, last: Snapshot) -> Snapshot:
        files = {path: file for path, file in (last.files | self.files).items() if file}
        return Snapshot(files, self.moved, last.processes if self.processes is None else self.processes)


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message, default=vars).encode() + b"\n"


def receive(read_some: Callable[[], bytes]) -> Any:
    return json.loads(receive_line(read_some))


def receive_line(read_some: Callable[[], bytes]) -> bytes:
    """Read one line. The two sides take turns, so no data can follow the newline."""
    line = bytearray()
    while not line.endswith(b"\n"):
        chunk = read_some()
        if not chunk or len(line) > MAX_MESSAGE_BYTES:
            raise EOFError
        line += chunk
    return bytes(line)
