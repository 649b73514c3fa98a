"""One serial port carries the connections to all of a guest's supervisors. A frame with no data ends its connection."""

import struct
from collections.abc import Iterator

_HEADER = struct.Struct("!IH")  # The box's number, and the size of the data.
MAX_DATA_BYTES = 0xFFFF
READY = 0  # The guest's first frame has this number, which no box has.


def frame(box: int, data: bytes = b"") -> bytes:
    return _HEADER.pack(box, len(data)) + data


def frames(box: int, data: bytes) -> Iterator[bytes]:
    return (frame(box, data[start : start + MAX_DATA_BYTES]) for start in range(0, len(data), MAX_DATA_BYTES))


class Frames:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> Iterator[tuple[int, bytes]]:
        self._buffer += chunk
        while len(self._buffer) >= _HEADER.size:
            box, size = _HEADER.unpack_from(self._buffer)
            if len(self._buffer) < (end := _HEADER.size + size):
                return
            data = bytes(self._buffer[_HEADER.size : end])
            del self._buffer[:end]
            yield box, data
