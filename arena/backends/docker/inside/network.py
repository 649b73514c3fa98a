"""A container has no network. Its eth0 is a TUN device whose other end is the supervisor, playing the outside world."""

import contextlib
import fcntl
import os
import socket
import stat
import struct
import subprocess
from collections.abc import Collection
from functools import partial
from ipaddress import IPv4Address, IPv4Network

from arena.box.supervisor.events import Events
from arena.box.supervisor.outside import OUTSIDE_RANGES, eth0_commands, run_ip

_OUTSIDE = [IPv4Network(addresses) for addresses in OUTSIDE_RANGES]
_TUN_DEVICE, _SET_INTERFACE, _TUN_WITHOUT_PREAMBLE = os.makedev(10, 200), 0x4004_54CA, 0x1001
_IP = struct.Struct("!BBHHHBBH4s4s")
_TCP = struct.Struct("!HHIIBBHHH")
_FIN, _SYN, _RST, _ACK = 1, 2, 4, 16


def wire_up(address: str, ports: Collection[int], events: Events) -> str:
    """Returns the box's address, which is loopback if the runtime cannot route to a TUN device."""
    try:
        os.mknod("/dev/tun", stat.S_IFCHR | 0o600, _TUN_DEVICE)
        wire = os.open("/dev/tun", os.O_RDWR | os.O_NONBLOCK)
        fcntl.ioctl(wire, _SET_INTERFACE, struct.pack("16sH22x", b"eth0", _TUN_WITHOUT_PREAMBLE))
        run_ip(*eth0_commands(address))
    except (OSError, subprocess.CalledProcessError):
        return "127.0.0.1"
    events.watch(wire, partial(_answer, wire, ports))
    return address


def _answer(wire: int, ports: Collection[int]) -> None:
    with contextlib.suppress(OSError, struct.error):
        if reply := _reply(os.read(wire, 65_536), ports):
            os.write(wire, reply)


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
