"""The box's own network: its eth0 is wired to a second namespace that plays the whole outside world."""

import collections
import contextlib
import os
import socket
import subprocess
from collections.abc import Iterable
from pathlib import Path

from arena.box.ids import NEW_NETWORK, checked, libc

OUTSIDE_RANGES = ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")
KEPT_CONNECTIONS = 128
ANSWER_BYTES = 65_536


class Network:
    """Making one leaves this process in the box's namespace, so that the box inherits it. Then call `step_outside`."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._gateway = f"{address.rpartition('.')[0]}.1"
        self._sinks: list[socket.socket] = []
        self._connections: collections.deque[socket.socket] = collections.deque()
        checked(libc.unshare(NEW_NETWORK))
        self._outside = os.open("/proc/self/ns/net", os.O_RDONLY)
        checked(libc.unshare(NEW_NETWORK))
        # Root in the box has no rights over this namespace, yet its services use low ports.
        Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").write_text("0")
        # Unequal indexes make the kernel notice the link at once, not within a second.
        self._configure(
            f"link add eth0 index 2 type veth peer name wan index 3 netns /proc/self/fd/{self._outside}",
            f"address add {address}/24 dev eth0",
            "link set eth0 up",
            f"route add default via {self._gateway}",
        )

    def step_outside(self, ports: Iterable[int]) -> None:
        checked(libc.setns(self._outside, NEW_NETWORK))
        self._configure(
            f"address add {self._gateway}/24 dev wan",
            "link set wan up",
            *(f"route add local {addresses} dev lo" for addresses in OUTSIDE_RANGES),
        )
        for port in ports:
            sink = socket.socket()
            sink.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16_384)
            sink.bind(("", port))
            sink.listen(KEPT_CONNECTIONS)
            sink.setblocking(False)
            self._sinks.append(sink)

    def drain_sinks(self) -> None:
        """Make room for more connections. The sink never answers and never reads."""
        for sink in self._sinks:
            with contextlib.suppress(OSError):
                for _ in range(KEPT_CONNECTIONS):
                    self._connections.append(sink.accept()[0])
        while len(self._connections) > KEPT_CONNECTIONS:
            self._connections.popleft().close()

    def connect(self, port: int) -> socket.socket:
        client = socket.socket()
        try:
            client.settimeout(2)
            # Bytes, because text would need the idna codec, which can no longer be imported.
            client.connect((self._address.encode(), port))
        except OSError:
            client.close()
            raise
        return client

    def _configure(self, *commands: str) -> None:
        script = "\n".join(["link set lo up", *commands, ""])
        subprocess.run(["ip", "-batch", "-"], input=script.encode(), pass_fds=[self._outside], check=True)
