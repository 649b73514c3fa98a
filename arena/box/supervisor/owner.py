"""The supervisor's end of the connection to its owner."""

import contextlib
import os

from arena.box.channel import CHUNK_BYTES


class Owner:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming, self._outgoing = incoming, outgoing

    def read_some(self) -> bytes:
        return os.read(self.incoming, CHUNK_BYTES)

    def write(self, line: bytes) -> None:
        with contextlib.suppress(OSError), open(self._outgoing, "wb", closefd=False) as stream:
            stream.write(line)
