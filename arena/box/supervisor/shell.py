"""The agent's root shell. One bash process runs every command, so `cd` and variables persist."""

import contextlib
import os
import re
import signal
import socket
from collections.abc import Callable
from functools import partial

from arena.box import limits
from arena.box.channel import Output
from arena.box.supervisor.accounts import ROOT
from arena.box.supervisor.processes import AT_ONCE_S
from arena.box.supervisor.stopwatch import PERIOD_S
from arena.box.supervisor.system import System
from arena.errors import BoxWrecked

TIMED_OUT = 124
INTERRUPTED = 128 + signal.SIGINT
STARTUP_S = 20.0
PIPE_BYTES = 1 << 20  # The most that a pipe can be made to hold.
# Bash must be interactive, because only then does SIGINT abort the command without ending the shell.
BASH = ("bash", "--norc", "--noprofile", "--noediting", "+H", "+o", "history", "-i")
ENVIRONMENT = {"SHELL": "/bin/bash", "TERM": "dumb", "PAGER": "cat", "COLUMNS": "400", "HISTFILE": ""}
# Each command is given the two pipes afresh, so prompts, traces and `exec >file` cannot spoil later output.
SET_UP = "exec 61>&1 62>&2 63>&3 >/dev/null 2>&1 3>&-; trap '' XFSZ"
RUN = r"\builtin eval -- $'{}' </dev/null >&61 2>&62 61>&- 62>&- 63>&-"
REPORT = r"\builtin printf '%d\n' $? >&63"
# Bash says this whenever a signal ends a command, because it has no terminal to restore.
NOISE = re.compile(r"bash: \[\d+: \d+ \(\d+\)\] tcsetattr: Inappropriate ioctl for device\n")
RESTARTED = "[The shell ended. The next command gets a new one, in /root and without your variables.]\n"
_QUOTED = [chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in range(256)]


class Capture:
    """Keeps the start and the end of a stream, and counts the bytes between."""

    def __init__(self) -> None:
        self.size = 0
        self._head = b""
        self._tail = b""

    def add(self, chunk: bytes) -> None:
        half = limits.KEPT_OUTPUT_BYTES // 2
        room = half - len(self._head)
        self.size += len(chunk)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-half:]

    @property
    def omitted(self) -> int:
        return self.size - len(self._head) - len(self._tail)

    def text(self) -> str:
        gap = f"\n[... {self.omitted} bytes omitted ...]\n".encode() if self.omitted else b""
        return (self._head + gap + self._tail).decode(errors="replace")


class Shell:
    def __init__(self, system: System, keep_time: Callable[[], float | None], interrupted: Callable[[], bool]) -> None:
        """`keep_time` runs any real-time tick that is due, and returns the seconds until the next."""
        self._system = system
        self._keep_time = keep_time
        self._interrupted = interrupted
        self.pid: int | None = None
        self._control: socket.socket | None = None
        self._unsent = b""
        self._exit_code: int | None = None
        self._pipes = [os.pipe(), os.pipe()]
        for reading_end, _ in self._pipes:
            os.set_blocking(reading_end, False)

    def run(self, command: str, timeout_s: float) -> Output:
        if not self._alive:
            self._start()
        system = self._system
        earlier = system.processes.table()
        stdout, stderr = captures = Capture(), Capture()
        for (pipe, _), capture in zip(self._pipes, captures, strict=True):
            system.events.watch(pipe, partial(read_some, pipe, capture))
        system.processes.foreground_session = self.pid

        def pressed() -> bool:
            # Ctrl-C waits until the whole command is sent, or the part already sent would merge with the next one.
            return self._interrupted() and not self._unsent

        try:
            self._send(RUN.format("".join(_QUOTED[byte] for byte in command.encode())))
            ended = self._wait(timeout_s, lambda: stdout.size + stderr.size > limits.FLOOD_BYTES or pressed())
            interrupted = not ended and pressed()
            flooded = not ended and stdout.size + stderr.size > limits.FLOOD_BYTES
            if not ended:
                self._interrupt({entry.session for entry in earlier.values()}, set(earlier))
            system.processes.foreground_session = None
            system.processes.settle(self.pid or 0, first_pause_s=AT_ONCE_S)
        finally:
            system.processes.foreground_session = None
            for (pipe, _), capture in zip(self._pipes, captures, strict=True):
                system.events.forget(pipe)
                read_some(pipe, capture)
        notes = ""
        if not ended:
            cause = "printing too much" if flooded else "Ctrl-C" if interrupted else f"{timeout_s:g} s"
            notes = f"[Stopped after {cause}, with everything that it had started.]\n"
        exit_code = self._exit_code
        if not self._alive:
            notes += RESTARTED
            exit_code = system.init.exit_codes.get(self.pid or 0) or 0
        if not ended or exit_code is None:
            exit_code = INTERRUPTED if interrupted else TIMED_OUT
        return Output(
            stdout=stdout.text(),
            stderr=NOISE.sub("", stderr.text()) + notes,
            exit_code=128 - exit_code if exit_code < 0 else exit_code,
            timed_out=not (ended or flooded or interrupted),
            truncated=bool(stdout.omitted or stderr.omitted),
        )

    @property
    def _alive(self) -> bool:
        return self._system.init.exit_codes.get(self.pid or 0, 0) is None

    def _start(self) -> None:
        if self._control:
            self._system.events.forget(self._control.fileno())
            self._control.close()
        # This is a socket, because a process in the box could reopen a pipe through /proc.
        self._control, far_end = socket.socketpair()
        self._control.setblocking(False)
        with far_end:
            fds = [far_end.fileno(), self._pipes[0][1], self._pipes[1][1], far_end.fileno()]
            self.pid = self._system.init.spawn(BASH, ROOT, environment=ENVIRONMENT, fds=fds)
        self._system.events.watch(self._control.fileno(), partial(self._read_report, self._control))
        self._send(SET_UP)
        if not self._wait(STARTUP_S) or not self._alive:
            raise BoxWrecked("No shell can be started in the box any more.")
        for pipe, _ in self._pipes:
            read_some(pipe, Capture())

    def _send(self, line: str) -> None:
        self._exit_code = None
        self._unsent = f"{line}\n{REPORT}\n".encode()

    def _read_report(self, control: socket.socket) -> None:
        report = b""
        with contextlib.suppress(OSError):
            report = control.recv(4096)
        if not report:
            self._system.events.forget(control.fileno())
        elif report.strip().isdigit():
            self._exit_code = int(report) % 256

    def _wait(self, seconds: float, give_up: Callable[[], bool] = lambda: False) -> bool:
        """Whether the command, or the shell, ended in time."""
        stopwatch = self._system.processes.stopwatch
        deadline = stopwatch.read() + seconds
        while self._exit_code is None and self._alive:
            left = deadline - stopwatch.read()
            if left <= 0 or give_up():
                return False
            if self._unsent and self._control:
                with contextlib.suppress(OSError):
                    self._unsent = self._unsent[self._control.send(self._unsent) :]
            self._system.events.pump(min(left, PERIOD_S, 0.002 if self._unsent else self._keep_time() or left))
        return True

    def _interrupt(self, earlier_sessions: set[int], earlier_pids: set[int]) -> None:
        """Press Ctrl-C until the shell is back, and end all that the command started, detached or not."""
        processes = self._system.processes

        def signal_new_processes(number: int) -> bool:
            spared = (earlier_sessions | set(self._system.init.exit_codes)) - {self.pid}
            new_pids = [
                pid
                for pid, entry in processes.table().items()
                if pid not in earlier_pids and entry.session not in spared
            ]
            for pid in new_pids:
                processes.signal(pid, number)
            return bool(new_pids)

        shell = self.pid or 0
        for _ in range(4):
            processes.signal(shell, signal.SIGINT)
            signal_new_processes(signal.SIGINT)
            if self._wait(0.25):
                break
            signal_new_processes(signal.SIGKILL)
            if self._wait(0.25):
                break
        else:
            processes.signal(shell, signal.SIGKILL)
            self._wait(STARTUP_S)
        # Stop them before killing them, so that a fork bomb cannot refill the process slots that the kills free.
        for _ in range(50):
            if not signal_new_processes(signal.SIGSTOP):
                break
            signal_new_processes(signal.SIGSTOP)
            signal_new_processes(signal.SIGKILL)
            self._system.events.pump(0.002)


def read_some(pipe: int, capture: Capture) -> None:
    with contextlib.suppress(BlockingIOError):
        capture.add(os.read(pipe, PIPE_BYTES))
