"""Where systemctl, inside the box, reaches the service manager."""

import contextlib
import os
import select
import socket

from arena.box.supervisor.services import Services
from arena.box.supervisor.stopwatch import PERIOD_S
from arena.box.supervisor.system import System
from arena.box.supervisor.systemctl import Invocation, Refusal

STDOUT, STDERR = 1, 2
MAX_ANSWER_BYTES = 60_000
TIMEOUT_S = 5


class ManagerSocket:
    def __init__(self, system: System, services: Services) -> None:
        self._system, self._services = system, services
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        system.files.make_folder("/run/systemd/system")  # Tells Debian's scripts that a manager is running.
        with system.files.opened("/run/systemd", os.O_PATH) as folder:
            self._listener.bind(f"/proc/self/fd/{folder}/private")
            os.chmod("private", 0o600, dir_fd=folder)
        self._listener.listen(64)
        system.events.watch(self._listener.fileno(), self._answer)

    def _answer(self) -> None:
        # One request at a time: a unit that calls systemctl waits its turn instead of recursing.
        self._system.events.forget(self._listener.fileno())
        try:
            with contextlib.suppress(OSError), self._listener.accept()[0] as client:
                self._await_request(client)
                arguments = client.recv(4096).decode(errors="replace").removesuffix("\0").split("\0")
                invocation = Invocation(self._system, self._services, arguments)
                try:
                    invocation.execute()
                    exit_code, stream, lines = invocation.exit_code, STDOUT, invocation.lines
                except Refusal as refusal:
                    exit_code, stream, lines = refusal.exit_code, STDERR, [*invocation.lines, str(refusal)]
                text = "".join(f"{line}\n" for line in lines).encode(errors="replace")
                client.send(bytes([exit_code, stream]) + text[-MAX_ANSWER_BYTES:])
        finally:
            self._system.events.watch(self._listener.fileno(), self._answer)

    def _await_request(self, client: socket.socket) -> None:
        client.setblocking(False)
        stopwatch, ready = self._system.processes.stopwatch, select.poll()
        ready.register(client, select.POLLIN)
        deadline = stopwatch.read() + TIMEOUT_S
        while not ready.poll(PERIOD_S * 1000) and stopwatch.read() < deadline:
            pass
