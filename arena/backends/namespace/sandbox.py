"""A box's sandbox: a size-limited overlay on the image, and bubblewrap around its init."""

import json
import os
import resource
import socket
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from arena.backends.namespace.ids import ID_COUNT
from arena.box import limits
from arena.box.linux import checked, libc
from arena.box.supervisor import rlimits

SCRATCH = "/tmp"  # The tmpfs mounted here is visible only in this supervisor's mount namespace.
ROOT = f"{SCRATCH}/root"
DEVICES = ("full", "null", "random", "urandom", "zero")
INIT_CAPABILITIES = ("CHECKPOINT_RESTORE", "SETPCAP")  # Init needs these to choose pids. Its children lose them.
# Init runs the reboot test, so its memory must not be writable. /proc/cmdline would leak the machine's boot options.
MASKED = ("/proc/1/mem", "/proc/1/task/1/mem", "/proc/cmdline")
_NO_SETUID_NO_DEVICES = 2 | 4
_REMOUNT = 32


def mount_root() -> str:
    """Lay a writable layer over the image, which is the working folder."""
    _mount("tmpfs", SCRATCH, f"size={limits.DISK_BYTES},nr_inodes={limits.FILE_COUNT},mode=755")
    os.umask(0o022)
    for folder in ("upper", "work", "root"):
        Path(SCRATCH, folder).mkdir()
    _mount("overlay", ROOT, f"lowerdir=.,upperdir={SCRATCH}/upper,workdir={SCRATCH}/work,userxattr")
    return ROOT


def make_room() -> None:
    _mount("tmpfs", SCRATCH, f"size={limits.REBOOT_DISK_BYTES},nr_inodes={limits.REBOOT_FILE_COUNT}", _REMOUNT)


def _mount(kind: str, target: str, options: str, flags: int = 0) -> None:
    checked(libc.mount(kind.encode(), target.encode(), kind.encode(), _NO_SETUID_NO_DEVICES | flags, options.encode()))


def _apply_limits(groups: Sequence[int]) -> None:
    for group in groups:
        os.write(group, b"0")
    # Set before bubblewrap makes the box's user namespace, this bounds the processes of all its users together.
    rlimits.lower(rlimits.PER_PROCESS | {resource.RLIMIT_NPROC: limits.PROCESSES})


class Sandbox:
    def __init__(self, hostname: str, syscall_filter: bytes, groups: Sequence[int]) -> None:
        self.to_init, init_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        info, info_end = os.pipe()
        go_end, go = os.pipe()
        rules = os.memfd_create("seccomp")
        os.pwrite(rules, syscall_filter, 0)
        last_pid = os.open("/proc/sys/kernel/ns_last_pid", os.O_WRONLY)
        options = [
            f"--unshare-user --userns-block-fd {go_end} --info-fd {info_end} --seccomp {rules}",
            "--unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup --as-pid-1 --die-with-parent --new-session",
            f"--clearenv --chdir / --bind {ROOT} / --proc /proc --cap-drop ALL",
            *(f"--cap-add CAP_{capability}" for capability in (*limits.CAPABILITIES, *INIT_CAPABILITIES)),
            # /dev stays a folder of the overlay, so /dev/shm counts against the disk limit.
            *(f"--dev-bind /dev/{device} /dev/{device}" for device in DEVICES),
            *(f"--dev-bind /dev/null {path}" for path in MASKED),
        ]
        self._bubblewrap = subprocess.Popen(
            ["bwrap", *" ".join(options).split(), "--hostname", hostname, "/sbin/init"],
            stdin=init_end.fileno(),
            stdout=last_pid,
            pass_fds=[go_end, info_end, rules],
            preexec_fn=partial(_apply_limits, groups),
        )
        init_end.close()
        for fd in (info_end, go_end, rules, last_pid, *groups):
            os.close(fd)
        with os.fdopen(info, "rb") as report:
            self.init_pid: int = json.load(report)["child-pid"]
        # Bubblewrap itself would map one id, and then su, chown and per-user files would fail.
        for kind in ("uid", "gid"):
            Path(f"/proc/{self.init_pid}/{kind}_map").write_text(f"0 0 {ID_COUNT}")
        # If the machine runs out of memory, boxes go first.
        Path(f"/proc/{self.init_pid}/oom_score_adj").write_text("1000")
        os.write(go, b"1")
        os.close(go)

    def close(self) -> None:
        """Init exits when its socket closes, and the kernel then ends everything else in the box."""
        self.to_init.close()
        self._bubblewrap.wait()
