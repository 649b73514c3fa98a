"""Where the stand-in commands, inside the box, reach the supervisor. guest/systemctl.c describes the messages."""

import contextlib
import socket
import struct
from collections.abc import Callable
from functools import partial

from arena.box.supervisor.host_commands import hostnamectl, loginctl, timedatectl
from arena.box.supervisor.invocation import Invocation
from arena.box.supervisor.iptables import iptables, iptables_restore, iptables_save
from arena.box.supervisor.journalctl import journalctl
from arena.box.supervisor.services import Services
from arena.box.supervisor.system import System
from arena.box.supervisor.systemctl import service, systemctl

MAX_REQUEST_BYTES = 1 << 17
MAX_CLIENTS = 32
MAX_DEPTH = 4  # A unit that systemctl starts may call systemctl itself.
_CREDENTIALS = struct.Struct("iII")
COMMANDS: dict[str, Callable[[Invocation, System, Services], None]] = {
    "service": service,
    "journalctl": journalctl,
    "hostnamectl": hostnamectl,
    "timedatectl": timedatectl,
    "loginctl": loginctl,
    "iptables": iptables,
    "iptables-save": iptables_save,
    "iptables-restore": iptables_restore,
}


class ManagerSocket:
    """No client can hold the supervisor up, because each is served only when it is ready."""

    def __init__(self, system: System, services: Services) -> None:
        self._system, self._services, self._events = system, services, system.events
        self._clients: dict[socket.socket, bytearray] = {}
        self._depth = 0
        system.files.make_folder("/run/systemd/system")  # Tells Debian's scripts that a manager is running.
        self._listener = system.listen("/run/systemd/private", socket.SOCK_STREAM)
        self._listener.listen(64)
        self._events.watch(self._listener.fileno(), self._accept)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            client = self._listener.accept()[0]
            client.setblocking(False)
            if len(self._clients) >= MAX_CLIENTS:
                self._drop(next(iter(self._clients)))
            self._clients[client] = bytearray()
            self._events.watch(client.fileno(), partial(self._read, client))

    def _read(self, client: socket.socket) -> None:
        request, chunk = self._clients[client], b""
        with contextlib.suppress(OSError):
            request += (chunk := client.recv(MAX_REQUEST_BYTES))
        if chunk and len(request) < MAX_REQUEST_BYTES:
            return None
        self._events.forget(client.fileno())
        count, *fields = request.decode(errors="replace").split("\0")
        if chunk or self._depth >= MAX_DEPTH or count != str(len(fields) - 1) or len(fields) < 2:
            return self._drop(client)
        uid = _CREDENTIALS.unpack(client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))[1]
        self._depth += 1
        try:
            exit_code, output, errors = self._answer(uid, fields[:-1], fields[-1])
        finally:
            self._depth -= 1
        if client in self._clients:
            printed = output.encode(errors="replace")
            request[:] = b"%d %d\n%s%s" % (exit_code, len(printed), printed, errors.encode(errors="replace"))
            self._events.watch(client.fileno(), partial(self._write, client), writing=True)
        return None

    def _answer(self, uid: int, arguments: list[str], stdin: str) -> tuple[int, str, str]:
        call = Invocation(uid, arguments, stdin)
        with call.attempt():
            COMMANDS.get(call.program, systemctl)(call, self._system, self._services)
        return call.exit_code, "\n".join([*call.lines, ""]), "\n".join([*call.errors, ""])

    def _write(self, client: socket.socket) -> None:
        unsent = self._clients[client]
        try:
            del unsent[: client.send(unsent)]
        except OSError:
            unsent.clear()
        if not unsent:
            self._drop(client)

    def _drop(self, client: socket.socket) -> None:
        if self._clients.pop(client, None) is not None:
            self._events.forget(client.fileno())
            client.close()
