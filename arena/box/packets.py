"""IPv4 packets, as far as the box's network must understand them."""

import socket
import struct
from typing import NamedTuple

_IP = struct.Struct("!BBHHHBBH4s4s")
_TCP = struct.Struct("!HHIIBBHHH")
_PORTS = struct.Struct("!HH")
_PLAIN_IPV4 = 0x45  # It has no options.
_FRAGMENT = 0x3FFF
_SYN, _RST, _ACK = 2, 4, 16
# Each protocol's name, the size of its header, and where its checksum is.
_PROTOCOLS = {socket.IPPROTO_TCP: ("tcp", _TCP.size, 16), socket.IPPROTO_UDP: ("udp", 8, 6)}


class Flow(NamedTuple):
    protocol: str
    source: str
    source_port: int
    target: str
    port: int
    is_new: bool  # It would open a connection. Every UDP packet counts as such.
    has_data: bool = False


def flow_of(packet: bytes) -> Flow | None:
    """None for all but a whole TCP or UDP packet."""
    if len(packet) < _IP.size:
        return None
    layout, _, size, _, fragment, _, number, _, source, target = _IP.unpack_from(packet)
    name, header_size, _ = _PROTOCOLS.get(number, ("", 0, 0))
    if layout != _PLAIN_IPV4 or not name or fragment & _FRAGMENT or not _IP.size + header_size <= size == len(packet):
        return None
    source_port, port = _PORTS.unpack_from(packet, _IP.size)
    ends = socket.inet_ntoa(source), source_port, socket.inet_ntoa(target), port
    if name == "udp":
        return Flow(name, *ends, is_new=True, has_data=True)
    offset, flags = _TCP.unpack_from(packet, _IP.size)[4:6]
    return Flow(name, *ends, flags & (_SYN | _ACK) == _SYN, size > _IP.size + (offset >> 4) * 4)


def with_checksum(packet: bytes) -> bytes:
    """The kernel leaves that of TCP and UDP to the network card, and a virtual one never fills it in."""
    at = _IP.size + _PROTOCOLS[packet[9]][2]
    summed = packet[12:20] + struct.pack("!HH", packet[9], len(packet) - _IP.size) + packet[_IP.size : at]
    return packet[:at] + (_checksum(summed + packet[at + 2 :]) or 0xFFFF).to_bytes(2) + packet[at + 2 :]


def refusal(packet: bytes, flow: Flow) -> bytes | None:
    """Whatever stops a new connection resets it. Dropped, it would be tried again by the machine's clock."""
    if flow.protocol != "tcp" or not flow.is_new:
        return None
    *_, protocol, _, source, target = _IP.unpack_from(packet)
    source_port, port, sequence, acknowledged, offset, flags, *_ = _TCP.unpack_from(packet, _IP.size)
    if flags & _RST:
        return None
    taken = len(packet) - _IP.size - (offset >> 4) * 4 + 1
    tcp = _TCP.pack(port, source_port, acknowledged, (sequence + taken) % 2**32, 5 << 4, _ACK | _RST, 65_535, 0, 0)
    ip = (_PLAIN_IPV4, 0, _IP.size + _TCP.size, 0, 0, 64, protocol)
    return with_checksum(_IP.pack(*ip, _checksum(_IP.pack(*ip, 0, target, source)), target, source) + tcp)


def _checksum(data: bytes) -> int:
    return -int.from_bytes(data + b"\0" * (len(data) % 2)) % 0xFFFF
