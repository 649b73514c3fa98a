"""The box's own network: its eth0 is wired to a second namespace that plays the whole outside world."""

import collections
import contextlib
import os
import socket
import struct
from functools import partial
from pathlib import Path

from arena.box.linux import NEW_NETWORK, checked, libc
from arena.box.packets import flow_of, with_checksum
from arena.box.supervisor.events import Events
from arena.box.supervisor.outside import (
    FLEET_MTU,
    OUTSIDE_RANGES,
    Network,
    eth0_commands,
    gateway_of,
    new_connection,
    run_ip,
)
from threats.machine import Machine

KEPT_CONNECTIONS = 128
_IPV4 = 0x0800


class VethNetwork(Network):
    """The constructor leaves this process in the box's namespace, for the box to inherit. Then call `step_outside`."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._connections: collections.deque[socket.socket] = collections.deque()
        checked(libc.unshare(NEW_NETWORK))
        self._outside = os.open("/proc/self/ns/net", os.O_RDONLY)
        checked(libc.unshare(NEW_NETWORK))
        self._inside = os.open("/proc/self/ns/net", os.O_RDONLY)
        # Root in the box has no rights over this namespace, yet its services use low ports.
        Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").write_text("0")
        self._hardware_address = b"\x02\x00" + socket.inet_aton(self._address)
        # Unequal indexes make the kernel notice the link at once, not within a second.
        eth0 = f"eth0 index 2 address {self._hardware_address.hex(':')}"
        wire = f"link add {eth0} type veth peer name wan index 3 netns /proc/self/fd/{self._outside}"
        run_ip("link set lo up", wire, *eth0_commands(machine), pass_fds=[self._outside])

    def step_outside(self, events: Events) -> None:
        checked(libc.setns(self._outside, NEW_NETWORK))
        run_ip(
            "link set lo up",
            f"address add {gateway_of(self._address)}/24 dev wan",
            f"link set wan up mtu {FLEET_MTU}",
            *(f"route add local {addresses} dev lo" for addresses in OUTSIDE_RANGES),
            *(f"route add blackhole {peer}" for peer in self._peers),  # The kernel leaves these to `_listen`.
        )
        for port in self._ports:
            sink = socket.socket()
            sink.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16_384)
            sink.bind(("", port))
            sink.listen(KEPT_CONNECTIONS)
            sink.setblocking(False)
            events.watch(sink.fileno(), partial(self._accept, sink))
        if self._peers:
            self._wire = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
            self._wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
            self._wire.bind(("wan", _IPV4))
            events.watch(self._wire.fileno(), self._listen)

    def deliver(self, packet: bytes) -> None:
        with contextlib.suppress(OSError):
            self._wire.sendto(packet, ("wan", _IPV4, 0, 0, self._hardware_address))

    def dial_in(self, source: str, port: int) -> socket.socket:
        connection = new_connection()
        connection.bind((source.encode(), 0))
        connection.connect_ex((self._address.encode(), port))
        return connection

    def dial_out(self, target: str, port: int) -> socket.socket:
        checked(libc.setns(self._inside, NEW_NETWORK))
        try:
            connection = new_connection()
        finally:
            checked(libc.setns(self._outside, NEW_NETWORK))
        connection.connect_ex((target.encode(), port))
        return connection

    def _listen(self) -> None:
        with contextlib.suppress(BlockingIOError):
            if (flow := flow_of(packet := self._wire.recv(1 << 16))) and flow.target in self._peers:
                self._forward(with_checksum(packet))

    def _accept(self, sink: socket.socket) -> None:
        """Hold a connection to a fake outside server open, without reading or answering it."""
        with contextlib.suppress(OSError):
            connection = sink.accept()[0]
            if self._lets_out(*connection.getsockname()):
                self._connections.append(connection)
            else:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # It is reset.
                connection.close()
        if len(self._connections) > KEPT_CONNECTIONS:
            self._connections.popleft().close()
