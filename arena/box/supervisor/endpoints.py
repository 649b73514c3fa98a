"""The TCP ports that a box listens on, and the addresses that it talks to."""

import ipaddress
import re
import struct
from collections.abc import Iterator

from arena.box.supervisor.proc_folder import ProcFolder

# The local port, the remote address and the state, which is established, connecting or listening.
_SOCKET = re.compile(r":([0-9A-F]{4}) ([0-9A-F]+):[0-9A-F]{4} (01|02|0A) ")
_LISTENING = "0A"


def list_endpoints(proc: ProcFolder) -> list[str]:
    return sorted({endpoint for table in ("tcp", "tcp6") for endpoint in _in_table(proc, table)})


def _in_table(proc: ProcFolder, table: str) -> Iterator[str]:
    for line in proc.lines(f"1/net/{table}"):
        if found := _SOCKET.search(line):
            port, peer, state = found.groups()
            # In the IPv6 table, an IPv4 peer is the last of four words.
            address = ipaddress.IPv4Address(struct.pack("=I", int(peer[-8:], 16)))
            yield str(int(port, 16) if state == _LISTENING else address)
