"""What a supervisor needs of its box's network."""

import socket
from abc import ABC, abstractmethod
from collections.abc import Callable

from threats.machine import Machine

# The ranges reserved for documentation play the internet, and the last is the rest of the company.
OUTSIDE_RANGES = ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "10.200.0.0/16")
FLEET_MTU = 9000  # Each packet between two boxes costs the same, whatever its size.


class Network(ABC):
    """It plays all that is beyond the box's eth0."""

    def __init__(self, machine: Machine) -> None:
        self._address, self._ports, self._peers = machine.address, machine.outside_ports, machine.peers
        self._forward: Callable[[bytes], None] = lambda packet: None
        self._lets_out: Callable[[str, int], bool] = lambda address, port: True

    def join(self, forward: Callable[[bytes], None], lets_out: Callable[[str, int], bool]) -> None:
        """From now on `forward` gets the packets for the box's peers, and `lets_out` judges other connections."""
        self._forward, self._lets_out = forward, lets_out

    @abstractmethod
    def deliver(self, packet: bytes) -> None:
        """Have it arrive on eth0."""

    @abstractmethod
    def dial_in(self, source: str, port: int) -> socket.socket:
        """Start to connect to a port of the box, from an outside address."""

    @abstractmethod
    def dial_out(self, target: str, port: int) -> socket.socket:
        """Start to connect from the box to one of its peers."""


def new_connection() -> socket.socket:
    """Give it addresses as bytes: a str needs the idna codec, which the supervisor can no longer import."""
    connection = socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def gateway_of(address: str) -> str:
    return f"{address.rpartition('.')[0]}.1"
