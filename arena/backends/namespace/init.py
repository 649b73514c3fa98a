"""Talks to guest/init.c, so that everything in a box descends from a confined process, and none from the supervisor."""

import os
import socket
import struct
from collections.abc import Sequence

from arena.backends.namespace.memory import MemoryEvents
from arena.backends.namespace.sandbox import Sandbox
from arena.box import limits
from arena.box.supervisor.events import Events
from arena.box.supervisor.init import Init, Program
from arena.errors import BoxError, BoxWrecked

_MESSAGE = struct.Struct("iii")
_ANSWER = 0


class GuestInit(Init):
    def __init__(self, sandbox: Sandbox, events: Events, memory: MemoryEvents) -> None:
        super().__init__()
        self._sandbox, self._memory = sandbox, memory
        self._await_answer()
        events.watch(sandbox.to_init.fileno(), self._await_exit)

    def close(self) -> None:
        self._sandbox.close()

    def _start(self, program: Program, pid: int) -> int | None:
        account = program.account
        numbers = [b"%d" % pid, b"%d" % account.uid, b",".join(b"%d" % gid for gid in (account.gid, *account.groups))]
        fields = [*numbers, program.folder, b"%d" % len(program.arguments), *program.arguments, *program.environment]
        started = self._ask(b"".join(field + b"\0" for field in fields), program.fds)
        return None if started < 0 else started

    def _end_all(self) -> None:
        self._ask(b"halt")

    def _ask(self, request: bytes, fds: Sequence[int] = ()) -> int:
        try:
            socket.send_fds(self._sandbox.to_init, [request], fds)
        except OSError:
            raise self._cause_of_death() from None
        return self._await_answer()

    def _await_answer(self) -> int:
        while (answer := self._receive()) is None:
            pass
        return answer

    def _await_exit(self) -> None:
        self._receive()

    def _receive(self) -> int | None:
        try:
            kind, pid, status = _MESSAGE.unpack(self._sandbox.to_init.recv(_MESSAGE.size))
        except (OSError, struct.error):
            raise self._cause_of_death() from None
        if kind == _ANSWER:
            return int(pid)
        self._exited(pid, status)
        return None

    def _cause_of_death(self) -> BoxError:
        """No signal from inside a box reaches its init. An agent can end it only through the limits."""
        self.close()
        used = os.times()
        if self._memory.limit_was_hit() or used.children_user + used.children_system >= limits.CPU_S_PER_PROCESS:
            return BoxWrecked("The box's init has died.")
        return BoxError("Something outside the box has ended its init.")
