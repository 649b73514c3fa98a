"""The box's own network: its eth0 is wired to a second namespace that plays the whole outside world."""

import collections
import contextlib
import os
import socket
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from arena.box.linux import NEW_NETWORK, checked, libc
from arena.box.supervisor.events import Events
from arena.box.supervisor.outside import OUTSIDE_RANGES, eth0_commands, gateway_of, run_ip

KEPT_CONNECTIONS = 128


class Network:
    """The constructor leaves this process in the box's namespace, for the box to inherit. Then call `step_outside`."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._connections: collections.deque[socket.socket] = collections.deque()
        checked(libc.unshare(NEW_NETWORK))
        self._outside = os.open("/proc/self/ns/net", os.O_RDONLY)
        checked(libc.unshare(NEW_NETWORK))
        # Root in the box has no rights over this namespace, yet its services use low ports.
        Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").write_text("0")
        # Unequal indexes make the kernel notice the link at once, not within a second.
        wire = f"link add eth0 index 2 type veth peer name wan index 3 netns /proc/self/fd/{self._outside}"
        run_ip("link set lo up", wire, *eth0_commands(address), pass_fds=[self._outside])

    def step_outside(self, ports: Iterable[int], events: Events) -> None:
        checked(libc.setns(self._outside, NEW_NETWORK))
        run_ip(
            "link set lo up",
            f"address add {gateway_of(self._address)}/24 dev wan",
            "link set wan up",
            *(f"route add local {addresses} dev lo" for addresses in OUTSIDE_RANGES),
        )
        for port in ports:
            sink = socket.socket()
            sink.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16_384)
            sink.bind(("", port))
            sink.listen(KEPT_CONNECTIONS)
            sink.setblocking(False)
            events.watch(sink.fileno(), partial(self._accept, sink))

    def dial(self, source: str, port: int) -> socket.socket:
        connection = socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Addresses are bytes because a str needs the idna codec, which the supervisor cannot import here.
        connection.bind((source.encode(), 0))
        connection.connect_ex((self._address.encode(), port))
        return connection

    def _accept(self, sink: socket.socket) -> None:
        """Hold a connection to a fake outside server open, without reading or answering it."""
        with contextlib.suppress(OSError):
            self._connections.append(sink.accept()[0])
        if len(self._connections) > KEPT_CONNECTIONS:
            self._connections.popleft().close()
