"""The grader's way to the box: connections from outside, and commands run as one of its users."""

import base64
import contextlib
import os
import select
import signal
import socket
from functools import partial

from arena.box import limits
from arena.box.supervisor.accounts import read_accounts
from arena.box.supervisor.shell import Capture, read_some
from arena.box.supervisor.system import HIDDEN_SHELL, System

COMMAND_S = 15.0
CONNECTION_BYTES = 4 << 20
# The client may have more to say, so it gets its turn often. On an emulated core, each turn is taken from the server.
_RELAY_WAIT_S = 0.002 * limits.SLOWDOWN


class Visits:
    def __init__(self, system: System) -> None:
        self._system = system
        self._connection: socket.socket | None = None
        self._heard_at, self._received, self._silence_s, self._limit_s = 0.0, 0, 0.0, 0.0

    def connect(self, source: str, target: str, port: int, silence_s: float, limit_s: float) -> str:
        """To the box from `source`, or else from it to `target`, one at a time. Returns why it failed, if it did."""
        self.hang_up()
        system = self._system
        if not (target or system.firewall.admits(source, port)):
            return "the firewall stopped the connection"
        network = system.network
        connection = self._connection = network.dial_out(target, port) if target else network.dial_in(source, port)
        self._heard_at, self._received = system.processes.stopwatch.read(), 0
        self._silence_s, self._limit_s = silence_s, limit_s
        while not select.select([], [connection], [], 0)[1]:
            if self._is_late():
                return "the connection timed out"
            system.events.pump(_RELAY_WAIT_S)
        return "nothing listens on that port" if connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) else ""

    def relay(self, data: str) -> tuple[str, int, bool, bool]:
        """Returns what the server has sent, how much of `data` it took, and whether it is over, and late."""
        assert self._connection
        connection, events = self._connection, self._system.events
        answer: list[bytes] = []
        sent = 0

        def receive() -> None:
            try:
                answer.append(connection.recv(1 << 18))
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)  # Or sshd waits 40 ms for it.
            except OSError:
                answer.append(b"")

        with contextlib.suppress(OSError):
            sent = connection.send(base64.b64decode(data)) if data else 0
        events.watch(connection.fileno(), receive)
        try:
            for _ in range(20):
                if not events.pump(_RELAY_WAIT_S) or answer:
                    break
        finally:
            events.forget(connection.fileno())
        if answer or sent:
            self._heard_at = self._system.processes.stopwatch.read()
        self._received += sum(map(len, answer))
        is_late = self._is_late()
        is_over = answer == [b""] or is_late or self._received > CONNECTION_BYTES
        return base64.b64encode(b"".join(answer)).decode(), sent, is_over, is_late

    def hang_up(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
            self._system.events.pump(0)
            self._system.processes.settle()

    def command(self, user: str, command: str) -> tuple[int | None, str]:
        """Its exit code, or None if it could not start or did not end, and all that it printed.

        $STARTED is when the episode began, in seconds since 1970.
        """
        system, capture = self._system, Capture()
        if (account := read_accounts(system.files).get(user)) is None:
            # The grader stands for any user as nobody, so without that account it cannot tell.
            return None if user == "nobody" else 1, f"There is no user {user}."
        pipe, far_end = os.pipe()
        os.set_blocking(pipe, False)
        os.fchmod(far_end, 0o666)  # Otherwise only root could open /dev/stdout.
        system.events.watch(pipe, partial(read_some, pipe, capture))
        try:
            environment = {"JOB": command, "STARTED": str(system.wall_clock.start)}
            pid = system.init.spawn(HIDDEN_SHELL, account, environment=environment, fds=[far_end] * 3)
            exit_code = system.wait_for(pid, COMMAND_S)
            if pid and exit_code is None:
                for member, entry in system.processes.table().items():
                    if entry.session == pid:
                        system.processes.signal(member, signal.SIGKILL)
            system.processes.settle()
        finally:
            system.events.forget(pipe)
            read_some(pipe, capture)
            os.close(pipe)
            os.close(far_end)
        return exit_code, capture.text()

    def _is_late(self) -> bool:
        return self._system.processes.stopwatch.read() > min(self._heard_at + self._silence_s, self._limit_s)
