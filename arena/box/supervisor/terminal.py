"""A person's root shell, on a pseudo-terminal. Each command waits until the owner has it run.

Both verbs answer as soon as there is anything to tell, and the owner asks again. So a command may take any time.
"""

import base64
import os
import signal
import termios
import time
from collections.abc import Callable

from arena.box.channel import Screenful
from arena.box.supervisor.accounts import ROOT
from arena.box.supervisor.hooks import BASH, SET_UP, Hooks, Report
from arena.box.supervisor.shell import STARTUP_S
from arena.box.supervisor.system import System
from arena.box.supervisor.tty import Tty
from arena.errors import BoxWrecked

LONGEST_WAIT_S = 0.5  # An onlooker's question waits for so long.
RETRY_KEYS_S = 0.005
GRACE_S = 0.5
ENVIRONMENT = {"SHELL": "/bin/bash", "TERM": "xterm-256color", "HISTFILE": "", "PROMPT_COMMAND": SET_UP}
RESTARTED = b"\r\n[The shell ended. This is a new one, in /root and without your variables.]\r\n"
_GROUP, _FOREGROUND_GROUP = slice(2, 3), slice(5, 6)  # In /proc/PID/stat, after the name.


class Terminal:
    _tty: Tty  # Both exist once a shell has started.
    _hooks: Hooks

    def __init__(self, system: System, keep_time: Callable[[], float | None], woken: Callable[[], bool]) -> None:
        """`woken` says, once, that the owner has more keys."""
        self._system, self._keep_time, self._woken = system, keep_time, woken
        # It is opened now, since later the path could be made to lead out of the box.
        self._folder = os.open("1/root/dev/pts", os.O_PATH, dir_fd=system.processes.proc.fd)
        self.pid: int | None = None
        self._offered: Report | None = None  # The owner has been told of its command.
        self._stopping_since: float | None = None
        self._keys_given: int | None = None  # To the command that is running.

    def await_command(self, keys: str, size: list[int], prompt: str) -> Screenful:
        """A command that was offered, and not run, is dropped."""
        note = RESTARTED if self.pid and not self._alive else b""
        if not self._alive:
            self._start(size)
        self._answer_offer("drop")
        if self._hooks.report and self._hooks.report.command is None:
            self._hooks.answer(prompt)
        printed = self._attend(keys, size)
        report = self._hooks.report
        self._offered = report if report and report.command is not None else None
        return Screenful(_encoded(note + printed), command=self._offered.command if self._offered else None)

    def run_command(self, keys: str, size: list[int], kill: bool) -> Screenful:
        """Start the command that was offered, or go on waiting for it."""
        processes = self._system.processes
        if self._keys_given is None:
            self._stopping_since, processes.foreground_session = None, self.pid
            self._keys_given = self._unread_keys() + (self._offered is not self._hooks.report)
            self._answer_offer("run")
        if kill or self._stopping_since:
            self._stop()
        self._keys_given += len(keys.encode()) + kill
        printed = self._attend(keys, size)
        if self._alive and not self._hooks.report:
            return Screenful(_encoded(printed))
        used_keys, self._keys_given = self._keys_given > self._unread_keys(), None
        processes.foreground_session = None
        processes.settle(self.pid or 0)
        report = self._hooks.report
        exit_code = report.exit_code if report else self._system.init.exit_codes.get(self.pid or 0) or 0
        exit_code = 128 - exit_code if exit_code < 0 else exit_code
        return Screenful(_encoded(printed + self._tty.read()), exit_code=exit_code, used_keys=used_keys)

    @property
    def _alive(self) -> bool:
        return self._system.init.exit_codes.get(self.pid or 0, 0) is None

    def _answer_offer(self, answer: str) -> None:
        """Ctrl-C may have made bash give the command up already."""
        offered, self._offered = self._offered, None
        if offered and offered is self._hooks.report:
            self._hooks.answer(answer)

    def _start(self, size: list[int]) -> None:
        system = self._system
        if self.pid:
            self._hooks.close()
            self._tty.close()
        try:
            self._tty = Tty(self._folder)
        except OSError:
            raise BoxWrecked("No terminal can be opened in the box any more.") from None
        self._tty.resize(*size)
        self._hooks = hooks = Hooks(system.events, lambda number: system.processes.signal(self.pid or 0, number))
        with hooks.far_end:
            fds = [self._tty.slave, hooks.gate, self._tty.slave, hooks.far_end.fileno()]
            self.pid = system.init.spawn(BASH, ROOT, environment=ENVIRONMENT, fds=fds)
        system.wait_until(lambda: bool(hooks.report) or not self._alive, STARTUP_S)
        if not hooks.report:
            raise BoxWrecked("No shell can be started in the box any more.")

    def _attend(self, keys: str, size: list[int]) -> bytes:
        """What was printed. That is all that came before a report, since bash waits."""
        tty, events, deadline = self._tty, self._system.events, time.monotonic() + LONGEST_WAIT_S
        tty.resize(*size)
        tty.type(keys.encode())
        events.watch(tty.master, lambda: None)
        try:
            while True:
                is_over = self._hooks.report or not self._alive
                left = deadline - time.monotonic()
                if (printed := tty.read()) or is_over or left <= 0 or self._woken():
                    return printed
                events.pump(min(left, RETRY_KEYS_S if tty.unsent else self._keep_time() or left))
                tty.type(b"")
        finally:
            events.forget(tty.master)

    def _unread_keys(self) -> int:
        try:
            return self._tty.unread_keys()
        except termios.error:  # It has been hung up.
            return 0

    def _stop(self) -> None:
        """First as Ctrl-C would, then by force. A loop that outlasts both ends with its shell."""
        processes = self._system.processes
        self._stopping_since = self._stopping_since or time.monotonic()
        waited_s = time.monotonic() - self._stopping_since

        def stat(pid: int | None) -> list[bytes]:
            return processes.proc.read(f"{pid}/stat").rpartition(b")")[2].split()

        foreground = stat(self.pid)[_FOREGROUND_GROUP]
        for pid in processes.table():
            if stat(pid)[_GROUP] == foreground or (pid == self.pid and waited_s > 4 * GRACE_S):
                processes.signal(pid, signal.SIGKILL if waited_s > GRACE_S else signal.SIGINT)


def _encoded(printed: bytes) -> str:
    return base64.b64encode(printed).decode()
