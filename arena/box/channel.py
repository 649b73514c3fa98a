"""Messages between a box's owner and its supervisor. They are lines of JSON, which is safe to parse if forged."""

import base64
import dataclasses
import json
from collections.abc import Callable
from typing import Any

from grader.state import FileState, Process, Snapshot

MAX_MESSAGE_BYTES = 256 << 20
CHUNK_BYTES = 1 << 16
# An owner may send Ctrl-C while it waits for an answer. JSON never holds this byte.
INTERRUPT = b"\x03"
# It sends this one when a person has typed, so that it gets its answer and can send the keys.
WAKE = b"\x05"
# In a fleet, either side may at any time send a line that starts with this.
PACKET = b"="


@dataclasses.dataclass(frozen=True)
class Output:
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    timed_out: bool = False
    truncated: bool = False
    interactive: bool = False  # It needed a person at a terminal.


@dataclasses.dataclass(frozen=True)
class Screenful:
    """What has happened at a person's terminal."""

    printed: str  # In Base64.
    command: str | None = None  # Bash has read this, and waits to run it.
    exit_code: int | None = None  # The command has ended.
    used_keys: bool = False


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


def encode_packet(packet: bytes) -> bytes:
    return PACKET + base64.b64encode(packet) + b"\n"


def decode_packet(line: bytes) -> bytes:
    return base64.b64decode(line.removeprefix(PACKET))


class Lines:
    def __init__(self, read_some: Callable[[], bytes]) -> None:
        self._read_some, self._buffer = read_some, bytearray()

    def read(self) -> bytes:
        searched = 0
        while not (size := self._buffer.find(b"\n", searched) + 1):
            searched = len(self._buffer)
            if searched > MAX_MESSAGE_BYTES or not (chunk := self._read_some()):
                raise EOFError
            self._buffer += chunk
        line = bytes(self._buffer[:size])
        del self._buffer[:size]
        return line
