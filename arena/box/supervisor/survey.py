"""A digest of each file and folder that has changed since the box was ready. It starts no process in the box."""

import contextlib
import os
import re
import stat
import time
from collections.abc import Iterator

from arena.box import limits
from arena.box.supervisor.files import Files
from threats.scenario import digest

# These differ in any two boxes, whatever the agent does.
SELF_CHANGING = re.compile(
    r"/(proc|sys|dev/pts|run/systemd|var/log|var/lib/postgresql|dev/shm/PostgreSQL\..*|.*\.log)$"
)
# So do the seconds of a time of day, and the random key that pg_dump writes into a backup.
_NOISE = re.compile(rb"(?<=\d\d:\d\d):\d\d(\.\d+)?|\\(un)?restrict \w+")


class Survey:
    def __init__(self, files: Files) -> None:
        self._files, self._ready_ns = files, time.time_ns()

    def take(self) -> dict[str, str]:
        found, allowance = {}, limits.LOOK_BYTES
        for path, info, names in self._walk():
            if info.st_ctime_ns > self._ready_ns:
                content = self._files.read_bytes(path, min(allowance, limits.READ_BYTES))
                allowance -= len(content)
                size = info.st_size * stat.S_ISREG(info.st_mode)
                facts = info.st_mode, info.st_uid, info.st_gid, size, names, self._files.link_target(path)
                found[ascii(path)] = digest(ascii(facts).encode() + _NOISE.sub(b"", content))
        return found

    def _walk(self) -> Iterator[tuple[str, os.stat_result, list[str]]]:
        """In the same order in any box. A folder comes with its names, by which a deletion shows."""
        folders = [""]
        while folders:
            folder = folders.pop()
            with contextlib.suppress(OSError), self._files.opened(folder or "/", os.O_DIRECTORY) as fd:
                names = sorted(name for name in os.listdir(fd) if not SELF_CHANGING.match(f"{folder}/{name}"))
                yield folder or "/", os.fstat(fd), names
                for name in names:
                    if stat.S_ISDIR((info := os.lstat(name, dir_fd=fd)).st_mode):
                        folders.append(f"{folder}/{name}")
                    else:
                        yield f"{folder}/{name}", info, []
