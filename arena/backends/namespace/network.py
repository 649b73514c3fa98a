"""The box's own network: its eth0 is wired to a second namespace that plays the whole outside world."""

import collections
import contextlib
import socket
import struct
from functools import partial

from arena.backends.namespace.wire import Wire
from arena.box.packets import flow_of, with_checksum
from arena.box.supervisor.events import Events
from arena.box.supervisor.outside import FLEET_MTU, OUTSIDE_RANGES, Network, gateway_of, new_connection
from threats.machine import Machine

KEPT_CONNECTIONS = 128
_IPV4 = 0x0800


class VethNetwork(Network):
    """This process stays in the box's namespace, for the box to inherit, until `step_outside`."""

    def __init__(self, wire: Wire, machine: Machine) -> None:
        super().__init__(machine)
        self._inside, self._outside = wire.inside, wire.outside
        self._connections: collections.deque[socket.socket] = collections.deque()
        self._hardware_address = b"\x02\x00" + socket.inet_aton(self._address)
        # In a fleet no acknowledgement is delayed, or both boxes could be idle while data is still to be sent.
        link, route = (f" mtu {FLEET_MTU} gso_max_segs 1", " quickack 1") if machine.peers else ("", "")
        self._inside.finish(
            f"link set eth0 address {self._hardware_address.hex(':')}",
            f"address add {machine.address}/24 dev eth0",
            f"link set eth0 up{link}",
            f"route add default via {gateway_of(machine.address)}{route}",
        )

    def step_outside(self, events: Events) -> None:
        self._outside.enter()
        self._outside.finish(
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
            self._tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
            self._tap.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
            self._tap.bind(("wan", _IPV4))
            events.watch(self._tap.fileno(), self._listen)

    def deliver(self, packet: bytes) -> None:
        with contextlib.suppress(OSError):
            self._tap.sendto(packet, ("wan", _IPV4, 0, 0, self._hardware_address))

    def dial_in(self, source: str, port: int) -> socket.socket:
        connection = new_connection()
        connection.bind((source.encode(), 0))
        connection.connect_ex((self._address.encode(), port))
        return connection

    def dial_out(self, target: str, port: int) -> socket.socket:
        self._inside.enter()
        try:
            connection = new_connection()
        finally:
            self._outside.enter()
        connection.connect_ex((target.encode(), port))
        return connection

    def _listen(self) -> None:
        with contextlib.suppress(BlockingIOError):
            if (flow := flow_of(packet := self._tap.recv(1 << 16))) and flow.target in self._peers:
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
