"""Folders on a disk for boxes' writable layers, where the kernel cannot keep those in memory.

An overlay marks a removed folder with an extended attribute, and tmpfs has those only from Linux 6.6.
"""

import contextlib
import fcntl
import os
import stat
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arena.backends.namespace.ids import become_box_root
from arena.box.linux import SYSTEM_PATH
from arena.errors import SetupError

PREFIX = "threat-arena-box-"
SPARE_DISK = Path("/var/tmp")
HELD_BY_GUARD = "rlimit on each file, and a check of the total ten times a second"
_MARK = "user.overlay.opaque"
# A box that has just lost its supervisor may still be writing.
_EMPTY = "rm -rf ./* || { sleep 1; rm -rf ./*; }"


def needs_disk() -> bool:
    if os.environ.get("ARENA_BOX_FILES") == "disk":
        return True
    with os.fdopen(os.memfd_create("trial"), "wb") as in_memory:
        try:
            os.setxattr(in_memory.fileno(), _MARK, b"y")
        except OSError:
            return True
    return False


class Scratch:
    def __init__(self, cache: Path) -> None:
        self.disk = _choose_disk(cache) if needs_disk() else None

    def claim(self) -> Path | None:
        """An empty folder for the boxes' ids, if one is needed. It is locked for as long as this process lives."""
        if self.disk is None:
            return None
        private = tempfile.mkdtemp(prefix=PREFIX, dir=self.disk)
        fcntl.flock(lock := os.open(private, os.O_DIRECTORY), fcntl.LOCK_EX)
        os.set_inheritable(lock, True)
        (folder := Path(private, "files")).mkdir()
        folder.chmod(0o777)
        return folder

    def sweep(self) -> None:
        """Remove the folders of all processes that have ended, however they did."""
        for folder in self.disk.glob(f"{PREFIX}*/files") if self.disk else ():
            with contextlib.suppress(OSError):
                lock = os.open(folder.parent, os.O_DIRECTORY | os.O_NOFOLLOW)
                try:
                    if os.fstat(lock).st_uid == os.geteuid():  # Others may write to the same disk.
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        _in_a_child(partial(_empty, folder))
                        folder.rmdir()
                        folder.parent.rmdir()
                finally:
                    os.close(lock)

    def run(self, program: Callable[["Scratch"], None]) -> None:
        """Exit as `program` does. It may give up its identity, since another process sweeps up after it."""
        status = _in_a_child(partial(program, self))
        self.sweep()
        sys.exit(status)


def _choose_disk(cache: Path) -> Path:
    for disk in (cache, SPARE_DISK):
        with contextlib.suppress(OSError):
            disk.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=disk) as trial:
                os.setxattr(trial, _MARK, b"y")
                os.mknod(f"{trial}/removed", stat.S_IFCHR, 0)  # It marks a removed file. Another overlay refuses it.
            return disk
    raise SetupError(
        f"Before Linux 6.6 a box's files need a disk, and neither {cache} nor {SPARE_DISK} can hold an overlay.\n"
        f"Point XDG_CACHE_HOME at a local disk. In a container, make {SPARE_DISK} a volume."
    )


def _empty(folder: Path) -> None:
    os.chdir(folder)
    become_box_root()
    subprocess.run(_EMPTY, shell=True, env={"PATH": SYSTEM_PATH}, stderr=subprocess.DEVNULL)


def _in_a_child(program: Callable[[], None]) -> int:
    if child := os.fork():
        return int(os.waitpid(child, 0)[1] != 0)
    try:
        program()
        os._exit(0)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)
