"""Access to the box's files. No symlink can lead out of the box, no FIFO can block, and reads are bounded."""

import contextlib
import ctypes
import errno
import itertools
import os
import posixpath
import stat
import struct
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar, cast

from arena.box import limits
from arena.box.linux import checked, libc
from arena.box.supervisor import pins

_OPENAT2 = 437
_IN_ROOT_NO_MAGIC_LINKS = 0x10 | 0x02  # Under the root, this process sees no mount but /dev/shm.
_HOW = struct.Struct("QQQ")
_HOW_SIZE = ctypes.c_size_t(_HOW.size)
MAX_NAMES = 1000
Items = TypeVar("Items", bound=Sequence[object])


class Files:
    def __init__(self, root: str) -> None:
        self.root = root
        self._root_fd = os.open(root, os.O_PATH)
        self.skipped = False  # Something was left unread, because there was too much of it.

    def opened(self, path: str, flags: int, mode: int = 0) -> contextlib.AbstractContextManager[int]:
        return pins.closing(self._open(path, flags, mode))

    def pin(self, path: str) -> pins.Pin | None:
        return pins.pin(partial(self._open, path))

    def read_bytes(self, path: str, max_bytes: int = limits.READ_BYTES) -> bytes:
        """The start of a regular file, or nothing."""
        return pins.read_once(partial(self._open, path), max_bytes)

    def read(self, path: str) -> str:
        return self.at_most(limits.READ_BYTES, self.read_bytes(path, limits.READ_BYTES + 1)).decode(errors="replace")

    def at_most(self, count: int, items: Items) -> Items:
        self.skipped |= len(items) > count
        return cast(Items, items[:count])

    def is_full(self) -> bool:
        disk = os.fstatvfs(self._root_fd)
        return disk.f_bavail == 0 or disk.f_favail == 0 < disk.f_files

    def mode(self, path: str) -> int:
        """The mode of what `path` leads to, or 0."""
        with contextlib.suppress(OSError), self.opened(path, os.O_PATH) as fd:
            return os.fstat(fd).st_mode
        return 0

    def names(self, folder: str) -> list[str]:
        with contextlib.suppress(OSError), self.opened(folder, os.O_DIRECTORY) as fd, os.scandir(fd) as entries:
            return self.at_most(MAX_NAMES, sorted(entry.name for entry in itertools.islice(entries, MAX_NAMES + 1)))
        return []

    def link_target(self, path: str) -> str:
        with contextlib.suppress(OSError), self.opened(path, os.O_PATH | os.O_NOFOLLOW) as fd:
            return os.readlink("", dir_fd=fd)
        return ""

    def write(self, path: str, text: str, append: bool) -> bool:
        """Return False if the write fails, as when the agent has put something else at the path."""
        flags = os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK | (os.O_APPEND if append else os.O_TRUNC)
        with contextlib.suppress(OSError), self.opened(path, flags, 0o640) as fd:
            if stat.S_ISREG(os.fstat(fd).st_mode):
                os.write(fd, text.encode(errors="replace"))
                return True
        return False

    def make_folder(self, path: str, owner: int = 0, group: int = 0) -> None:
        if not self.mode(path):
            with self._parent(path, owner, group) as (parent, name):
                os.mkdir(name, 0o700 if name == ".ssh" else 0o755, dir_fd=parent)
                os.chown(name, owner, group, dir_fd=parent, follow_symlinks=False)

    def link(self, path: str, target: str) -> None:
        with self._parent(path, 0, 0) as (parent, name):
            os.symlink(target, name, dir_fd=parent)

    def remove(self, path: str) -> None:
        folder, name = posixpath.split(path)
        with contextlib.suppress(OSError), self.opened(folder, os.O_PATH) as parent:
            os.unlink(name, dir_fd=parent)

    @contextlib.contextmanager
    def _parent(self, path: str, owner: int, group: int) -> Iterator[tuple[int, str]]:
        folder, name = posixpath.split(path)
        self.make_folder(folder, owner, group)
        with self.opened(folder, os.O_PATH) as parent:
            yield parent, name

    def _open(self, path: str, flags: int, mode: int = 0) -> int:
        if "\0" in path:
            raise FileNotFoundError(path)
        how = _HOW.pack(flags | os.O_CLOEXEC, mode, _IN_ROOT_NO_MAGIC_LINKS)
        name = path.encode(errors="surrogateescape")
        for _ in range(100):
            if (fd := libc.syscall(_OPENAT2, self._root_fd, name, how, _HOW_SIZE)) >= 0:
                return int(fd)
            # Retry on EAGAIN: it means a file lease, or only that a rename on the machine raced with a ".." lookup.
            if ctypes.get_errno() != errno.EAGAIN:
                break
        return checked(fd)
