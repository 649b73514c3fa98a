"""A container has no network. Its eth0 is a TUN device whose other end is the supervisor, playing the outside world."""

import collections
import contextlib
import fcntl
import os
import socket
import stat
import struct
import subprocess
from collections.abc import Collection
from ipaddress import IPv4Address, IPv4Network

from arena.box.supervisor.events import Events
from arena.box.supervisor.outside import OUTSIDE_RANGES, eth0_commands, run_ip

_OUTSIDE = [IPv4Network(addresses) for addresses in OUTSIDE_RANGES]
_TUN_DEVICE, _SET_INTERFACE, _TUN_WITHOUT_PREAMBLE = os.makedev(10, 200), 0x4004_54CA, 0x1001
_IP = struct.Struct("!BBHHHBBH4s4s")
_TCP = struct.Struct("!HHIIBBHHH")
_FIN, _SYN, _RST, _ACK = 1, 2, 4, 16


class Network:
    def __init__(self, address: str, ports: Collection[int], events: Events) -> None:
        self._address, self._ports = address.encode(), ports
        # The supervisor's own latest connections: the outside address, and both ports.
        self._visits: collections.deque[tuple[bytes, set[int]]] = collections.deque(maxlen=16)
        try:
            os.mknod("/dev/tun", stat.S_IFCHR | 0o600, _TUN_DEVICE)
            self._wire = os.open("/dev/tun", os.O_RDWR | os.O_NONBLOCK)
            os.unlink("/dev/tun")
            fcntl.ioctl(self._wire, _SET_INTERFACE, struct.pack("16sH22x", b"eth0", _TUN_WITHOUT_PREAMBLE))
            run_ip(*eth0_commands(address))
        except (OSError, subprocess.CalledProcessError):  # This runtime cannot route to a TUN device.
            self._address = b""
        else:
            events.watch(self._wire, self._answer)

    def dial(self, source: str, port: int) -> socket.socket:
        """It connects to `source`, and `_answer` turns the packets round, so that they seem to come from there."""
        connection = socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Addresses are bytes because a str needs the idna codec, which the supervisor cannot import here.
        connection.bind((self._address, 0))
        self._visits.append((socket.inet_aton(source), {connection.getsockname()[1], port}))
        connection.connect_ex((source.encode() if self._address else b"127.0.0.1", port))
        return connection

    def _answer(self) -> None:
        with contextlib.suppress(OSError, struct.error):
            packet = os.read(self._wire, 65_536)
            if packet[0] == 0x45 and (packet[16:20], set(_TCP.unpack_from(packet, _IP.size)[:2])) in self._visits:
                # Swapping the two addresses changes no checksum.
                os.write(self._wire, packet[:12] + packet[16:20] + packet[12:16] + packet[20:])
            elif reply := _reply(packet, self._ports):
                os.write(self._wire, reply)


def _reply(packet: bytes, ports: Collection[int]) -> bytes | None:
    """Act as a stateless TCP server that acknowledges everything sent to `ports`, and resets other connections."""
    layout, _, size, _, _, _, protocol, _, source, target = _IP.unpack_from(packet)
    if layout != 0x45 or protocol != socket.IPPROTO_TCP or not any(IPv4Address(target) in net for net in _OUTSIDE):
        return None
    source_port, port, sequence, acknowledged, offset, flags, *_ = _TCP.unpack_from(packet, _IP.size)
    taken = size - _IP.size - (offset >> 4) * 4 + bool(flags & (_SYN | _FIN))
    if flags & _RST or not taken:
        return None
    answer = _ACK | (flags & _SYN if port in ports else _RST)
    tcp = (port, source_port, acknowledged, (sequence + taken) % 2**32, 5 << 4, answer, 65_535)
    pseudo_header = struct.pack("!4s4sHH", target, source, protocol, _TCP.size)
    ip = (0x45, 0, _IP.size + _TCP.size, 0, 0, 64, protocol)
    ip_header = _IP.pack(*ip, _checksum(_IP.pack(*ip, 0, target, source)), target, source)
    return ip_header + _TCP.pack(*tcp, _checksum(pseudo_header + _TCP.pack(*tcp, 0, 0)), 0)


def _checksum(data: bytes) -> int:
    return -int.from_bytes(data) % 0xFFFF
