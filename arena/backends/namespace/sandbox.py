"""A box's sandbox: a size-limited overlay on the image, and namespaces around its init.

It is not left to bubblewrap, which always sets no_new_privs, so that `sudo` and `su` could never work.
"""

import ctypes
import os
import resource
import signal
import socket
import struct
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.backends.namespace.ids import own_ids, write_maps
from arena.backends.namespace.mounts import enter_root
from arena.box import limits
from arena.box.linux import (
    NEW_CGROUPS,
    NEW_HOSTNAME,
    NEW_IPC,
    NEW_MOUNTS,
    NEW_PIDS,
    NEW_USERS,
    bound_capabilities,
    checked,
    die_with_parent,
    libc,
)
from arena.box.supervisor import rlimits

# Init needs SETPCAP and CHECKPOINT_RESTORE to choose pids. Its children lose them.
INIT_CAPABILITIES = (8, 40)
_CLONE3, _CLOSE_RANGE = 435, 436  # The same on every architecture.
_SET_DUMPABLE, _SET_SECCOMP = 4, 22
_LOWEST_PRIORITY = 19
_FILTER_MODE, _INSTRUCTION_BYTES = 2, 8


def _run_init() -> None:
    os.execve("/sbin/init", ["/sbin/init"], {})


class Sandbox:
    def __init__(
        self,
        hostname: str,
        syscall_filter: bytes,
        groups: Sequence[int],
        *,
        in_container: bool = False,
        init: Callable[[], None] = _run_init,
    ) -> None:
        self.to_init, init_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        last_pid = os.open("/proc/sys/kernel/ns_last_pid", os.O_WRONLY)
        self.init_pid, self._ended = _fork_into_namespaces(), False
        if self.init_pid == 0:
            try:
                self.to_init.close()
                os.dup2(init_end.fileno(), 0)
                os.dup2(last_pid, 1)
                _confine(hostname, syscall_filter, groups, in_container)
                init()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        init_end.close()
        for fd in (last_pid, *groups):
            os.close(fd)
        write_maps(self.init_pid, own_ids())
        checked(libc.prctl(_SET_DUMPABLE, 0, 0, 0, 0))
        self.to_init.send(b"mapped")

    def close(self) -> None:
        """Init exits when its socket closes, and the kernel then ends everything else in the box."""
        self.to_init.close()
        if not self._ended:
            os.waitpid(self.init_pid, 0)
            self._ended = True


def _fork_into_namespaces() -> int:
    # The limit of whoever makes a user namespace bounds the processes of all its users together.
    rlimits.lower({resource.RLIMIT_NPROC: limits.PROCESSES})
    # Since it changed its identity, its /proc files and its child's belong to the machine's root. The maps are there.
    libc.prctl(_SET_DUMPABLE, 1, 0, 0, 0)
    flags = NEW_USERS | NEW_MOUNTS | NEW_PIDS | NEW_IPC | NEW_HOSTNAME
    arguments = struct.pack("8Q", flags, 0, 0, 0, signal.SIGCHLD, 0, 0, 0)
    # PyDLL keeps the interpreter's lock, which the child must own.
    return checked(ctypes.PyDLL(None, use_errno=True).syscall(_CLONE3, arguments, ctypes.c_size_t(len(arguments))))


def _confine(hostname: str, syscall_filter: bytes, groups: Sequence[int], in_container: bool) -> None:
    die_with_parent()
    for group in groups:
        os.write(group, b"0")
    if not os.read(0, 16):
        os._exit(1)
    checked(libc.unshare(NEW_CGROUPS))
    socket.sethostname(hostname)
    os.setsid()
    Path("/proc/self/oom_score_adj").write_text("1000")  # If the machine runs out of memory, boxes go first.
    if in_container:
        os.nice(_LOWEST_PRIORITY)  # The supervisor shares the container's core, and must not be starved.
    enter_root(in_container=in_container)
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    bound_capabilities([*limits.CAPABILITIES.values(), *INIT_CAPABILITIES])
    rules = ctypes.create_string_buffer(syscall_filter)
    program = struct.pack("HP", len(syscall_filter) // _INSTRUCTION_BYTES, ctypes.addressof(rules))
    checked(libc.prctl(_SET_SECCOMP, _FILTER_MODE, program, 0, 0))
    checked(libc.syscall(_CLOSE_RANGE, 3, -1, 0))
    rlimits.lower(rlimits.PER_PROCESS)
