"""Forks a supervisor for each socket that arrives on standard input, until that closes.

It keeps its owner's identity and outlives it by a moment, so that it can remove what boxes leave even after SIGKILL.
"""

import contextlib
import gc
import itertools
import json
import os
import select
import signal
import socket
import sys
import traceback
from functools import partial
from pathlib import Path

from arena.backends.namespace.cgroups import Cgroups, Groups, own_controllers
from arena.backends.namespace.ids import become_box_root
from arena.backends.namespace.isolation import isolate
from arena.backends.namespace.scratch import Scratch
from arena.backends.namespace.wire import Wire
from arena.box.linux import libc
from arena.box.recipe import layer_folders, layer_scripts
from arena.box.supervisor.owner import Owner

# The machine's files may be unreadable once a supervisor gives up its identity, so every import comes first.
from arena.box.supervisor.supervisor import Build, Supervisor
from arena.box.supervisor.syscalls import compile_filter

_SET_CHILD_SUBREAPER = 36
_RETRY_S = 0.05


class Launcher:
    def __init__(self) -> None:
        self._owner = socket.socket(fileno=0)
        self._cgroups = Cgroups(own_controllers() if "--cgroups" in sys.argv else [])
        self._versions = {controller.name: controller.version for controller in self._cgroups.controllers}
        self._boxes: dict[int, int] = {}  # Box numbers, by their supervisor's pid.
        self._numbers = itertools.count()
        self._rules = compile_filter()
        layer_scripts()  # A supervisor may no longer read them when it hears which layers it needs.
        self._scratch = Scratch(cache=Path.cwd().parent)

    def serve(self) -> None:
        # Adopt a dead supervisor's children, because a container's PID 1 may never reap them.
        libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        deaths, alarm = os.pipe2(os.O_NONBLOCK)
        signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        gc.freeze()  # Supervisors then share these pages instead of copying them.
        self._owner.send(json.dumps(self._versions).encode())
        self._sweep()
        sources = [deaths, self._owner.fileno()]
        while not (tidy := self._cgroups.remove_released()) or self._boxes or len(sources) > 1:
            ready = select.select(sources, [], [], None if tidy else _RETRY_S)[0]
            if deaths in ready:
                os.read(deaths, 4096)
                self._reap()
            if self._owner.fileno() in ready and not self._accept():
                sources = [deaths]
                for supervisor in self._boxes:
                    os.kill(supervisor, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()

    def _accept(self) -> bool:
        """False once the owner has hung up."""
        try:
            [connection] = socket.recv_fds(self._owner, 16, 1)[1]
        except (OSError, ValueError):
            return False
        box, groups = next(self._numbers), Groups([], [])
        try:
            groups = self._cgroups.make(box)
            supervisor = os.fork()
        except OSError:  # The owner sees the connection close.
            traceback.print_exc()
            self._cgroups.release(box)
        else:
            if supervisor == 0:
                self._supervise(connection, groups)
            self._boxes[supervisor] = box
        for fd in (connection, *groups.entrances, *groups.memory_counters):
            os.close(fd)
        return True

    def _supervise(self, connection: int, groups: Groups) -> None:
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            self._owner.close()
            os.open(os.devnull, os.O_RDONLY)  # This takes descriptor 0, which the line above freed.
            Supervisor(Owner(connection, connection)).serve(partial(self._prepare, groups))
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)

    def _prepare(self, groups: Groups) -> Build:
        disk, wire = become_box_root(self._scratch.claim()), Wire()
        return lambda machine, events: isolate(
            machine, events, layer_folders(machine.layers), disk, wire, self._rules, groups
        )

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                if pid in self._boxes:
                    self._cgroups.release(self._boxes.pop(pid))
                    self._sweep()

    def _sweep(self) -> None:
        """In another process, so that no new box waits for it."""
        if self._scratch.disk and os.fork() == 0:
            try:
                self._owner.close()
                self._scratch.sweep()
            finally:
                os._exit(0)


def _forget_inherited_signals() -> None:
    """A background job or `nohup` ignores some signals, and every program in a box would inherit that."""
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}:  # Python itself ignores those two.
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


if __name__ == "__main__":
    _forget_inherited_signals()
    Launcher().serve()
