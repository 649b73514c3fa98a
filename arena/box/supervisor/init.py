"""The box's PID 1, which starts every program."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.box.linux import SYSTEM_PATH
from arena.box.supervisor.accounts import Account

MAX_PROGRAM_BYTES = 100_000
MAX_FIELDS = 990


class Program(NamedTuple):
    arguments: list[bytes]
    environment: list[bytes]
    folder: bytes
    account: Account
    fds: Sequence[int]  # These become 0, 1, 2 and so on.


class Init(ABC):
    def __init__(self) -> None:
        # Exit codes of the programs started here: None while they run, negative after a signal.
        self.exit_codes: dict[int, int | None] = {}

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
        settings = [_c_string(f"{name}={value}") for name, value in variables.items()]
        program = Program(list(map(_c_string, arguments)), settings, _c_string(folder or account.home), account, fds)
        fields = [*program.arguments, *program.environment, program.folder]
        if not arguments or sum(map(len, fields)) > MAX_PROGRAM_BYTES or len(fields) > MAX_FIELDS:
            return None
        started = self._start(program, pid)
        if started is not None:
            self.exit_codes[started] = None
        return started

    def halt(self) -> None:
        """End every process but init."""
        self._end_all()
        self.exit_codes.clear()

    def _exited(self, pid: int, status: int) -> None:
        if pid in self.exit_codes:
            self.exit_codes[pid] = os.waitstatus_to_exitcode(status)

    @abstractmethod
    def _start(self, program: Program, pid: int) -> int | None:
        """`pid` is the one wanted, or 0 for any."""

    @abstractmethod
    def _end_all(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Return once the box's processes are gone."""


def _c_string(text: str) -> bytes:
    return text.partition("\0")[0].encode(errors="replace")
