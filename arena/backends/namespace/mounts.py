"""The file system of a box: a writable layer over the image, and little else."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from arena.box import limits
from arena.box.linux import ROOT_SEEN_FROM_OUTSIDE, checked, libc

SCRATCH = "/tmp"  # What is mounted here is visible only in this process's mount namespace.
UPPER, ROOT, _FRAME = f"{SCRATCH}/upper", f"{SCRATCH}/root", f"{SCRATCH}/frame"
DEVICES = ("full", "null", "random", "tty", "urandom", "zero")
# Init runs the reboot test, so its memory must not be writable. /proc/cmdline would leak the machine's boot options.
MASKED = ("proc/1/mem", "proc/1/task/1/mem", "proc/cmdline")
READ_ONLY = ("proc/bus", "proc/irq", "proc/sys", "proc/sysrq-trigger")
MASKED_BY_DOCKER = ("acpi", "asound", "interrupts", "keys", "latency_stats", "sched_debug", "scsi", "timer_stats")
_READ_ONLY, _NO_SETUID, _NO_DEVICES, _NO_PROGRAMS, _REMOUNT = 1, 2, 4, 8, 32
BIND, _MOVE, _RECURSIVE, _PRIVATE = 1 << 12, 1 << 13, 1 << 14, 1 << 18
_PLAIN = _NO_SETUID | _NO_DEVICES | _NO_PROGRAMS
_DETACH = 2


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    checked(libc.mount(source.encode(), target.encode(), kind.encode(), flags, options.encode()))


def unmount(target: str) -> None:
    checked(libc.umount2(target.encode(), _DETACH))


def make_read_only(target: str, flags: int = _NO_SETUID) -> None:
    mount("", target, flags=BIND | _REMOUNT | _READ_ONLY | flags)


def bind(source: str, target: str) -> None:
    os.close(os.open(target, os.O_CREAT | os.O_NOFOLLOW, 0o644))
    mount(source, target, flags=BIND)


def mount_root(layers: Sequence[str], size: str, disk: int | None) -> str:
    """`layers` are in the working folder, lowest first. Writes go to the folder `disk`, or else to memory."""
    mount("", "/", flags=_RECURSIVE | _PRIVATE)
    if disk is None:
        mount("tmpfs", SCRATCH, "tmpfs", _NO_SETUID | _NO_DEVICES, f"{size},mode=755")
    else:
        mount(f"/proc/self/fd/{disk}", SCRATCH, flags=BIND)
    os.umask(0o022)
    for folder in ("upper", "work", "root", "frame", "shm"):
        Path(SCRATCH, folder).mkdir()
    folders = f"lowerdir={':'.join(reversed(layers))},upperdir={UPPER},workdir={SCRATCH}/work"
    # Without `volatile`, the end of each box would wait for the whole disk to be written out.
    mount("overlay", ROOT, "overlay", _NO_DEVICES, f"{folders},userxattr{'' if disk is None else ',volatile'}")
    # As on Debian, `find / -xdev` stays out of /dev/shm. In memory it shares the layer's limit.
    if disk is not None:
        mount("tmpfs", f"{SCRATCH}/shm", "tmpfs", _NO_SETUID | _NO_DEVICES, size)
    Path(SCRATCH, "shm").chmod(0o1777)
    mount(f"{SCRATCH}/shm", f"{ROOT}/dev/shm", flags=BIND)
    return ROOT


def make_room_in_memory() -> None:
    mount("tmpfs", SCRATCH, "tmpfs", _REMOUNT, f"size={limits.REBOOT_DISK_BYTES},nr_inodes={limits.REBOOT_FILE_COUNT}")


def enter_root(*, in_container: bool = False) -> None:
    """For PID 1 of new mount and pid namespaces. Afterwards nothing leads back to the machine's files.

    The root is one folder down in an empty, read-only frame. AppArmor goes by paths from the top of the namespace, and
    would otherwise hold the box's rsyslogd and unix_chkpwd to the profiles of the machine's own.
    """
    mount("tmpfs", _FRAME, "tmpfs", _PLAIN, "mode=755")
    Path(root := _FRAME + ROOT_SEEN_FROM_OUTSIDE).mkdir()
    mount("tmpfs", _FRAME, "tmpfs", _REMOUNT | _READ_ONLY | _PLAIN)
    mount(ROOT, root, flags=BIND | _RECURSIVE)
    os.chdir(root)
    for folder in ("proc", "dev", "dev/pts", "dev/shm"):  # A planted link would still lead to the machine's folders.
        os.close(os.open(folder, os.O_DIRECTORY | os.O_NOFOLLOW))
    _mount_proc(in_container)
    _mount_devices()
    os.chdir(_FRAME)
    if in_container:  # Docker's seccomp profile refuses pivot_root. No path leads under a mount that covers the top.
        mount(".", "/", flags=_MOVE)
    else:
        checked(libc.pivot_root(b".", b"."))
        unmount(".")
    os.chroot(f".{ROOT_SEEN_FROM_OUTSIDE}")
    os.chdir("/")


def _mount_proc(in_container: bool) -> None:
    """In a container, root has the uid that owns the kernel's files. So none may be changed, or be for root's eyes."""
    mount("proc", "proc", "proc", _PLAIN | (_READ_ONLY if in_container else 0))
    masked = list(MASKED)
    if in_container:
        for entry in Path("proc").iterdir():
            if entry.name in MASKED_BY_DOCKER or not entry.lstat().st_mode & stat.S_IROTH:
                masked.append(str(entry))
    else:
        for path in filter(os.path.exists, READ_ONLY):
            mount(path, path, flags=BIND)
            make_read_only(path, _PLAIN)
    for path in masked:
        if Path(path).is_dir():
            mount("tmpfs", path, "tmpfs", _READ_ONLY | _PLAIN)
        else:
            mount("/dev/null", path, flags=BIND)


def _mount_devices() -> None:
    for device in DEVICES:
        # `find -type f` goes by what lies under a mount, so that must not be a regular file.
        os.mkfifo(f"dev/{device}")
        mount(f"/dev/{device}", f"dev/{device}", flags=BIND)
    mount("devpts", "dev/pts", "devpts", _NO_SETUID | _NO_PROGRAMS, "newinstance,ptmxmode=666,mode=620,gid=5,max=32")
    Path("dev/ptmx").symlink_to("pts/ptmx")
