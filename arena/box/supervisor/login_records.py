"""The binary records that `last`, `lastb` and `lastlog` read. See utmp(5)."""

import os
import socket
import struct

from threats.machine import LASTLOG, File, LoginRecord

# On x86-64 the times have 32 bits, so that its files agree with those of 32-bit programs.
_TIME = "i" if os.uname().machine == "x86_64" else "q"
_UTMP = struct.Struct(f"hi32s4s32s256shh3{_TIME}16s20x0{_TIME}")
_LASTLOG = struct.Struct(f"{_TIME}32s256s")


def write_logins(fd: int, file: File, now: int, uids: dict[str, int]) -> None:
    """lastlog has a place for each uid, and the others are lists."""
    listed = []
    for kind, pid, terminal, user, address, age_s, uid in map(LoginRecord._make, file.logins):
        line, host, when = terminal.encode(), address.encode(), now - age_s
        if file.path != LASTLOG:
            number = socket.inet_aton(address) if address else b""
            listed.append(_UTMP.pack(kind, pid, line, line[-4:], user.encode(), host, 0, 0, 0, when, 0, number))
        elif (place := uids.get(uid) if isinstance(uid, str) else uid) is not None:
            os.pwrite(fd, _LASTLOG.pack(when, line, host), place * _LASTLOG.size)
    if listed:
        os.write(fd, b"".join(listed))
