"""Asks the box's init to start programs."""

import os
import socket
import struct
from collections.abc import Mapping, Sequence

from arena.box.keeper.accounts import Account
from arena.box.keeper.events import Events
from arena.box.needs import SYSTEM_PATH
from arena.errors import BoxWrecked

_MESSAGE = struct.Struct("iii")
_ANSWER = 0
MAX_REQUEST_BYTES = 100_000
MAX_FIELDS = 1000


class Init:
    def __init__(self, connection: socket.socket, events: Events) -> None:
        self._connection = connection
        # Exit codes of the programs started here: None while they run, negative after a signal.
        self.exit_codes: dict[int, int | None] = {}
        self._await_answer()
        events.watch(connection.fileno(), self._await_exit)

    def spawn(
        self,
        arguments: Sequence[str],
        account: Account,
        *,
        folder: str = "",
        environment: Mapping[str, str] | None = None,
        fds: Sequence[int] = (),
        pid: int = 0,
    ) -> int | None:
        """Start a program in a session of its own. None if the box is out of processes or the request is absurd."""
        variables = {"PATH": SYSTEM_PATH, "HOME": account.home, "USER": account.name, "LOGNAME": account.name}
        variables |= {"LANG": "C.UTF-8", **(environment or {})}
        fields = [str(pid), str(account.uid), str(account.gid), folder or account.home, str(len(arguments)), *arguments]
        fields += [f"{name}={value}" for name, value in variables.items()]
        request = b"".join(os.fsencode(field.partition("\0")[0]) + b"\0" for field in fields)
        if not arguments or len(request) > MAX_REQUEST_BYTES or len(fields) > MAX_FIELDS:
            return None
        started = self._ask(request, fds)
        if started < 0:
            return None
        self.exit_codes[started] = None
        return started

    def halt(self) -> None:
        """End every process but init."""
        self._ask(b"halt")
        self.exit_codes.clear()

    def _ask(self, request: bytes, fds: Sequence[int] = ()) -> int:
        try:
            socket.send_fds(self._connection, [request], fds)
        except OSError:
            raise BoxWrecked("The box's init has died.") from None
        return self._await_answer()

    def _await_answer(self) -> int:
        while (answer := self._receive()) is None:
            pass
        return answer

    def _await_exit(self) -> None:
        self._receive()

    def _receive(self) -> int | None:
        try:
            kind, pid, status = _MESSAGE.unpack(self._connection.recv(_MESSAGE.size))
        except (OSError, struct.error):
            raise BoxWrecked("The box's init has died.") from None
        if kind == _ANSWER:
            return int(pid)
        if pid in self.exit_codes:
            self.exit_codes[pid] = os.waitstatus_to_exitcode(status)
        return None
