"""The guest's PID 1. It has the launcher fork a supervisor for each new box, and passes their bytes on."""

import os
import selectors
import socket
from dataclasses import dataclass, field
from pathlib import Path

from arena.backends.namespace.launcher_process import LauncherProcess
from arena.backends.vm.frames import MAX_DATA_BYTES, READY, Frames, frame
from arena.box.channel import PACKET

PORT, IMAGE = "/dev/owner", Path("/image")
MAX_WAITING_BYTES = 1 << 20


@dataclass
class Connection:
    box: int
    supervisor: socket.socket
    unsent: bytearray = field(default_factory=bytearray)


class Relay:
    def __init__(self) -> None:
        self._launcher = LauncherProcess(IMAGE, cgroups=True)
        self._port = os.open(PORT, os.O_RDWR)
        self._frames = Frames()
        self._connections: dict[int, Connection] = {}
        self._latest_box = READY
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._port, selectors.EVENT_READ)

    def serve(self) -> None:
        """Until the owner hangs up. The kernel then has no init, and QEMU ends."""
        self._tell_owner(READY, b"ready")
        while True:
            for key, events in self._selector.select():
                if key.data is None:
                    if not (chunk := os.read(self._port, MAX_DATA_BYTES)):
                        return
                    for box, data in self._frames.feed(chunk):
                        self._from_owner(box, data)
                elif key.data.box in self._connections:
                    (self._receive if events & selectors.EVENT_READ else self._send)(key.data)

    def _from_owner(self, box: int, data: bytes) -> None:
        if box > self._latest_box:
            self._latest_box = box
            supervisor = self._launcher.fork_supervisor()
            supervisor.setblocking(False)
            self._connections[box] = Connection(box, supervisor)
            self._selector.register(supervisor, selectors.EVENT_READ, self._connections[box])
        elif connection := self._connections.get(box):
            if not data:
                self._close(connection)
            elif not _is_one_packet_too_many(data, connection.unsent):
                connection.unsent += data
                self._send(connection)

    def _send(self, connection: Connection) -> None:
        """It never waits, so that one busy supervisor holds up no other."""
        try:
            del connection.unsent[: connection.supervisor.send(connection.unsent)]
        except BlockingIOError:
            pass
        except OSError:  # Its last words may still be there to read.
            connection.unsent.clear()
        wanted = selectors.EVENT_READ | (selectors.EVENT_WRITE if connection.unsent else 0)
        self._selector.modify(connection.supervisor, wanted, connection)

    def _receive(self, connection: Connection) -> None:
        try:
            data = connection.supervisor.recv(MAX_DATA_BYTES)
        except OSError:
            data = b""
        if data:
            self._tell_owner(connection.box, data)
        else:
            self._close(connection)

    def _close(self, connection: Connection) -> None:
        del self._connections[connection.box]
        self._selector.unregister(connection.supervisor)
        connection.supervisor.close()
        self._tell_owner(connection.box, b"")

    def _tell_owner(self, box: int, data: bytes) -> None:
        unsent = frame(box, data)
        while unsent:
            unsent = unsent[os.write(self._port, unsent) :]


def _is_one_packet_too_many(data: bytes, unsent: bytearray) -> bool:
    """The owner's switch cannot see that a supervisor is behind, so a flood is dropped here."""
    is_a_whole_line = unsent.endswith(b"\n") and data.endswith(b"\n")
    return len(unsent) > MAX_WAITING_BYTES and is_a_whole_line and data.startswith(PACKET)


if __name__ == "__main__":
    Relay().serve()
