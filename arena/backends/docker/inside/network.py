"""A container has no network. Its eth0 is a TUN device whose other end is the supervisor, playing the outside world."""

import collections
import contextlib
import fcntl
import os
import socket
import stat
import struct
import subprocess
from ipaddress import IPv4Address, IPv4Network

from arena.box.packets import flow_of, reply
from arena.box.supervisor.events import Events
from arena.box.supervisor.outside import OUTSIDE_RANGES, Network, eth0_commands, new_connection, run_ip
from arena.errors import BoxError
from threats.machine import Machine

_OUTSIDE = [IPv4Network(addresses) for addresses in OUTSIDE_RANGES]
_TUN_DEVICE, _SET_INTERFACE, _TUN_WITHOUT_PREAMBLE = os.makedev(10, 200), 0x4004_54CA, 0x1001


class TunNetwork(Network):
    def __init__(self, machine: Machine, events: Events) -> None:
        super().__init__(machine)
        # The supervisor's own latest connections: the outside address, and both ports.
        self._visits: collections.deque[tuple[str, set[int]]] = collections.deque(maxlen=16)
        try:
            os.mknod("/dev/tun", stat.S_IFCHR | 0o600, _TUN_DEVICE)
            self._wire = os.open("/dev/tun", os.O_RDWR | os.O_NONBLOCK)
            os.unlink("/dev/tun")
            fcntl.ioctl(self._wire, _SET_INTERFACE, struct.pack("16sH22x", b"eth0", _TUN_WITHOUT_PREAMBLE))
            run_ip(*eth0_commands(machine))
        except (OSError, subprocess.CalledProcessError):  # This runtime cannot route to a TUN device.
            if machine.peers:
                raise BoxError("A fleet needs TUN devices, which this runtime lacks. Use runc.") from None
            self._address = ""
        else:
            events.watch(self._wire, self._answer)

    def deliver(self, packet: bytes) -> None:
        with contextlib.suppress(OSError):
            os.write(self._wire, packet)

    def dial_in(self, source: str, port: int) -> socket.socket:
        """It connects to `source`, and `_answer` turns the packets round, so that they seem to come from there."""
        connection = new_connection()
        connection.bind((self._address.encode(), 0))
        self._visits.append((source, {connection.getsockname()[1], port}))
        connection.connect_ex((source.encode() if self._address else b"127.0.0.1", port))
        return connection

    def dial_out(self, target: str, port: int) -> socket.socket:
        connection = new_connection()
        connection.connect_ex((target.encode(), port))
        return connection

    def _answer(self) -> None:
        with contextlib.suppress(OSError):
            if not (flow := flow_of(packet := os.read(self._wire, 65_536))):
                return
            if flow.target in self._peers:
                self._forward(packet)
            elif (flow.target, {flow.source_port, flow.port}) in self._visits:
                # Swapping the two addresses changes no checksum.
                self.deliver(packet[:12] + packet[16:20] + packet[12:16] + packet[20:])
            elif flow.protocol == "tcp" and any(IPv4Address(flow.target) in each for each in _OUTSIDE):
                accepts = flow.port in self._ports and (not flow.is_new or self._lets_out(flow.target, flow.port))
                if answer := reply(packet, accepts=accepts):
                    self.deliver(answer)
