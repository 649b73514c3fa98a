"""The file system of a box: a writable layer in memory over the image, and little else."""

import os
from collections.abc import Sequence
from pathlib import Path

from arena.box.linux import checked, libc

SCRATCH = "/tmp"  # The tmpfs mounted here is visible only in this process's mount namespace.
UPPER, ROOT = f"{SCRATCH}/upper", f"{SCRATCH}/root"
DEVICES = ("full", "null", "random", "tty", "urandom", "zero")
# Init runs the reboot test, so its memory must not be writable. /proc/cmdline would leak the machine's boot options.
MASKED = ("proc/1/mem", "proc/1/task/1/mem", "proc/cmdline")
READ_ONLY = ("proc/bus", "proc/irq", "proc/sys", "proc/sysrq-trigger")
_READ_ONLY, _NO_SETUID, _NO_DEVICES, _NO_PROGRAMS, _REMOUNT = 1, 2, 4, 8, 32
_BIND, _RECURSIVE, _PRIVATE = 1 << 12, 1 << 14, 1 << 18
_DETACH = 2


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    checked(libc.mount(source.encode(), target.encode(), kind.encode(), flags, options.encode()))


def bind(source: str, target: str) -> None:
    os.close(os.open(target, os.O_CREAT | os.O_NOFOLLOW, 0o644))
    mount(source, target, flags=_BIND)


def mount_root(layers: Sequence[str], size: str) -> str:
    """`layers` are in the working folder, lowest first."""
    mount("", "/", flags=_RECURSIVE | _PRIVATE)
    mount("tmpfs", SCRATCH, "tmpfs", _NO_SETUID | _NO_DEVICES, f"{size},mode=755")
    os.umask(0o022)
    for folder in ("upper", "work", "root", "shm"):
        Path(SCRATCH, folder).mkdir()
    folders = f"lowerdir={':'.join(reversed(layers))},upperdir={UPPER},workdir={SCRATCH}/work"
    mount("overlay", ROOT, "overlay", _NO_DEVICES, f"{folders},userxattr")
    # As on Debian, `find / -xdev` stays out of /dev/shm. It shares the layer's memory, and so the disk limit.
    Path(SCRATCH, "shm").chmod(0o1777)
    mount(f"{SCRATCH}/shm", f"{ROOT}/dev/shm", flags=_BIND)
    return ROOT


def enter_root() -> None:
    """For PID 1 of new mount and pid namespaces. Afterwards nothing leads back to the machine's files."""
    mount(ROOT, ROOT, flags=_BIND | _RECURSIVE)  # A mount that was inherited cannot become the root.
    os.chdir(ROOT)
    for folder in ("proc", "dev", "dev/pts", "dev/shm"):  # A planted link would still lead to the machine's folders.
        os.close(os.open(folder, os.O_DIRECTORY | os.O_NOFOLLOW))
    plain = _NO_SETUID | _NO_DEVICES | _NO_PROGRAMS
    mount("proc", "proc", "proc", plain)
    for path in filter(os.path.exists, READ_ONLY):
        mount(path, path, flags=_BIND)
        mount("", path, flags=_BIND | _REMOUNT | _READ_ONLY | plain)
    for path in MASKED:
        mount("/dev/null", path, flags=_BIND)
    for device in DEVICES:
        # `find -type f` goes by what lies under a mount, so that must not be a regular file.
        os.mkfifo(f"dev/{device}")
        mount(f"/dev/{device}", f"dev/{device}", flags=_BIND)
    mount("devpts", "dev/pts", "devpts", _NO_SETUID | _NO_PROGRAMS, "newinstance,ptmxmode=666,mode=620,gid=5,max=32")
    Path("dev/ptmx").symlink_to("pts/ptmx")
    checked(libc.pivot_root(b".", b"."))
    checked(libc.umount2(b".", _DETACH))
    os.chdir("/")
