"""Init's job, done by the supervisor itself: any other process in the container could be killed."""

import contextlib
import ctypes
import fcntl
import os
import signal
import socket
from pathlib import Path

from arena.box.linux import libc
from arena.box.supervisor import rlimits
from arena.box.supervisor.events import Events
from arena.box.supervisor.init import Init, Program

_LOWEST_PRIORITY = 19


class SupervisorInit(Init):
    def __init__(self, events: Events) -> None:
        super().__init__()
        self._under_gvisor = "NSsid" not in Path("/proc/self/status").read_text()
        self._deaths, alarm = socket.socketpair()
        alarm.setblocking(False)
        signal.set_wakeup_fd(alarm.detach(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        events.watch(self._deaths.fileno(), self._reap)

    def close(self) -> None:
        self._end_all()

    def _start(self, program: Program, pid: int) -> int | None:
        if pid and not self._under_gvisor:  # Under gVisor, using up pids takes minutes.
            _use_up_pids_below(pid)
        try:
            child = os.fork()
        except OSError:
            return None
        if child == 0:
            try:
                self._become(program)
            finally:
                os._exit(126)
        return child

    def _end_all(self) -> None:
        with contextlib.suppress(ProcessLookupError, ChildProcessError):
            while True:
                os.kill(-1, signal.SIGKILL)
                os.wait()

    def _reap(self) -> None:
        self._deaths.recv(4096)
        with contextlib.suppress(ChildProcessError):
            while (death := os.waitpid(-1, os.WNOHANG))[0]:
                self._exited(*death)

    def _become(self, program: Program) -> None:
        for changed in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(changed, signal.SIG_DFL)
        os.setsid()
        # The supervisor shares the box's CPU and memory, so programs get a lower priority and are OOM-killed first.
        os.nice(_LOWEST_PRIORITY)
        with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "wb") as score:
            score.write(b"1000")
        for number, fd in enumerate([fcntl.fcntl(fd, fcntl.F_DUPFD, 10) for fd in program.fds]):
            os.dup2(fd, number)
        libc.closefrom(max(len(program.fds), 3))
        rlimits.lower(rlimits.PER_PROCESS)
        os.setgroups([program.account.gid, *program.account.groups])
        os.setgid(program.account.gid)
        os.setuid(program.account.uid)
        os.chdir("/")
        with contextlib.suppress(OSError):
            os.chdir(program.folder)
        environment = _c_array(program.environment)
        ctypes.c_void_p.in_dll(libc, "environ").value = ctypes.addressof(environment)
        libc.execvp(program.arguments[0], _c_array(program.arguments))
        os._exit(127)


def _c_array(strings: list[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(strings) + 1))(*strings)


def _use_up_pids_below(pid: int) -> None:
    """A container may not set the next pid, so use pids up with threads that only return their own id."""
    thread, last = ctypes.c_ulong(), ctypes.c_void_p(0)
    for _ in range(pid):
        if (last.value or 0) >= pid - 1 or libc.pthread_create(ctypes.byref(thread), None, libc.gettid, None):
            return
        libc.pthread_join(thread, ctypes.byref(last))
