"""A pin is an O_PATH descriptor of a regular file. It follows the file when that is renamed or moved."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator
from typing import NamedTuple

from arena.box import limits


class Pin(NamedTuple):
    fd: int
    info: os.stat_result


def pin(open_with: Callable[[int], int]) -> Pin | None:
    """None unless `open_with(flags)` opens a regular file. The caller closes the pin."""
    try:
        fd = open_with(os.O_PATH)  # This opens no device and waits for no FIFO.
        if stat.S_ISREG((info := os.fstat(fd)).st_mode):
            return Pin(fd, info)
        os.close(fd)
    except OSError:
        pass
    return None


@contextlib.contextmanager
def closing(fd: int) -> Iterator[int]:
    try:
        yield fd
    finally:
        os.close(fd)


def open_to_read(pinned: int) -> int | None:
    """Return None if the file is locked. Without O_NONBLOCK, a lease on it would block the supervisor."""
    try:
        return os.open(f"/proc/self/fd/{pinned}", os.O_RDONLY | os.O_NONBLOCK | os.O_NOATIME)
    except OSError:
        return None


def read(pinned: int, size: int, starting: bytes = b"") -> bytes:
    if (fd := open_to_read(pinned)) is None:
        return b""
    try:
        return os.read(fd, size) if not starting or os.pread(fd, len(starting), 0) == starting else b""
    except OSError:
        return b""
    finally:
        os.close(fd)


def read_once(open_with: Callable[[int], int], max_bytes: int = limits.READ_BYTES, starting: bytes = b"") -> bytes:
    """The start of a regular file that is not locked and begins with `starting`, or nothing."""
    if (pinned := pin(open_with)) is None:
        return b""
    try:
        return read(pinned.fd, min(pinned.info.st_size, max_bytes), starting)
    finally:
        os.close(pinned.fd)


def current_path(pinned: int) -> str:
    try:
        return os.readlink(f"/proc/self/fd/{pinned}").encode(errors="replace").decode()
    except OSError:  # The path is longer than PATH_MAX.
        return "/..."
