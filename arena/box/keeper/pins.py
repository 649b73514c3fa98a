"""A pin is an open handle on a regular file, which stays with the file when it moves."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator

from arena.box import limits

# Takes pins out of the agent's sight, and returns the way to get them back.
Stow = Callable[[list[int]], Callable[[], list[int]]]


def pin(open_with: Callable[[int], int]) -> int | None:
    """None unless `open_with(flags)` opens a regular file. The caller closes the pin."""
    with contextlib.suppress(OSError):
        fd = open_with(os.O_PATH)  # This opens no device and waits for no FIFO.
        if stat.S_ISREG(os.fstat(fd).st_mode):
            return fd
        os.close(fd)
    return None


@contextlib.contextmanager
def closing(pinned: int | None) -> Iterator[int | None]:
    try:
        yield pinned
    finally:
        if pinned is not None:
            os.close(pinned)


def read(pinned: int | None, most: int = limits.READ_BYTES) -> bytes:
    """The start of the file, or nothing if it is locked."""
    if pinned is not None:
        with contextlib.suppress(OSError):
            # Without O_NONBLOCK, a lease on the file would hold the keeper up.
            fd = os.open(f"/proc/self/fd/{pinned}", os.O_RDONLY | os.O_NONBLOCK | os.O_NOATIME)
            with closing(fd):
                return os.read(fd, min(os.fstat(fd).st_size, most))
    return b""


def present_path(pinned: int) -> str:
    try:
        return os.readlink(f"/proc/self/fd/{pinned}").encode(errors="replace").decode()
    except OSError:  # Buried deeper than a path can be long.
        return "/..."


def keep_as_they_are(pins: list[int]) -> Callable[[], list[int]]:
    return lambda: pins
