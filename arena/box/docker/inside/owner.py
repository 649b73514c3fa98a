"""The keeper's end of the container's standard streams."""

import fcntl
import mmap
import os

from arena.box.docker.seal import KEY_BYTES, Seal
from arena.box.keeper.owner import Owner


class SealedOwner(Owner):
    def __init__(self) -> None:
        # Out of the way of `echo text > /proc/1/fd/1`, a habit of Docker's users.
        super().__init__(fcntl.fcntl(0, fcntl.F_DUPFD, 20), fcntl.fcntl(1, fcntl.F_DUPFD, 20))
        # The keeper's /proc/1/mem is masked and its children's is not, so they get no copy of the key.
        key = mmap.mmap(-1, KEY_BYTES, flags=mmap.MAP_PRIVATE)
        key.madvise(mmap.MADV_DONTFORK)
        filled = 0
        while filled < KEY_BYTES and (count := os.readv(0, [memoryview(key)[filled:]])):
            filled += count
        self._seal = Seal(key)
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(null, stream)
        os.close(null)

    def read_some(self) -> bytes:
        self._seal.hear(chunk := super().read_some())
        return chunk

    def write(self, line: bytes) -> None:
        super().write(self._seal.on(line) + line)
