"""How mmdebstrap is started: with Debian's mirrors and keys, and in memory where there is room."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from arena.box.recipe import SUITE

# The public keys in Debian's package debian-archive-keyring 2023.3+deb12u2. Ubuntu 22.04's copy predates bookworm's.
OUR_KEYRING = Path(__file__).with_name("debian-archive-keyring.gpg")
MACHINE_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
# Left to choose these itself, mmdebstrap may tie them to the machine's keyring.
SOURCES = f"""\
deb http://deb.debian.org/debian {SUITE} main
deb http://deb.debian.org/debian {SUITE}-updates main
deb http://security.debian.org/debian-security {SUITE}-security main"""
SHARED_MEMORY = Path("/dev/shm")
ROOM_BYTES = 2 << 30  # About three times what a build holds at its peak.


@contextlib.contextmanager
def mmdebstrap(*options: str, target: str = "-") -> Iterator[list[str]]:
    """The command, which is good while the context lasts."""
    with debian_keys() as keys:
        yield [
            *_in_memory(),
            *("mmdebstrap", f"--keyring={keys}", "--skip=check/signed-by", *options, SUITE, target, SOURCES),
        ]


@contextlib.contextmanager
def debian_keys() -> Iterator[Path]:
    """A folder with our keyring, and the machine's, which may be newer. apt reads it under another user's id."""
    with tempfile.TemporaryDirectory(prefix="debian-keys.") as folder:
        Path(folder).chmod(0o755)
        for name, keyring in {"ours.gpg": OUR_KEYRING, "machine.gpg": MACHINE_KEYRING}.items():
            if keyring.exists():
                shutil.copyfile(keyring, Path(folder, name)).chmod(0o644)
        yield Path(folder)


def _in_memory() -> list[str]:
    """A command prefix that moves the build off the disk, where dpkg spends a third of its time waiting."""
    if "TMPDIR" in os.environ or not SHARED_MEMORY.is_dir() or _free_memory() < ROOM_BYTES:
        return []
    moved = ["env", f"TMPDIR={SHARED_MEMORY}"]
    if os.geteuid():
        state = os.statvfs(SHARED_MEMORY)
        fits = state.f_bavail * state.f_frsize >= ROOM_BYTES and not state.f_flag & os.ST_NOEXEC
        return moved if fits and os.access(SHARED_MEMORY, os.W_OK) else []
    # mmdebstrap mounts that folder inside its tree, so root's clean-up could reach other programs' files in it.
    private = ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs tmpfs {SHARED_MEMORY} && exec "$@"', "-"]
    return [*private, *moved] if subprocess.run([*private, "true"], capture_output=True).returncode == 0 else []


def _free_memory() -> int:
    """What the machine has free, or the least limit of this process's cgroups."""
    amounts = [int(kib) << 10 for kib in re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())]
    for version_1, group in re.findall(r"^\d+:(memory)?:/(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE):
        for folder in (Path(group), *Path(group).parents):
            limit = Path("/sys/fs/cgroup", version_1, folder, "memory.limit_in_bytes" if version_1 else "memory.max")
            with contextlib.suppress(OSError, ValueError):  # No such file, or "max".
                amounts.append(int(limit.read_text()))
    return min(amounts, default=0)
