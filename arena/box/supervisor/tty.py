"""One of the box's own pseudo-terminals, held from outside."""

import contextlib
import fcntl
import os
import struct
import termios

from arena.box.channel import CHUNK_BYTES

_UNLOCK, _GET_NUMBER = 0x40045431, 0x80045430
_IUTF8 = 0o40000
_INT = struct.Struct("i")
_INPUT_MODES, _LOCAL_MODES = 0, 3
CTRL_C = b"\x03"


class Tty:
    def __init__(self, folder: int) -> None:
        """`folder` is the box's /dev/pts."""
        self.master = os.open("ptmx", os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK, dir_fd=folder)
        fcntl.ioctl(self.master, _UNLOCK, _INT.pack(0))
        [number] = _INT.unpack(fcntl.ioctl(self.master, _GET_NUMBER, _INT.pack(0)))
        self.slave = os.open(str(number), os.O_RDWR | os.O_NOCTTY, dir_fd=folder)
        modes = termios.tcgetattr(self.slave)
        modes[_INPUT_MODES] |= _IUTF8
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)
        self.unsent = b""

    def resize(self, columns: int, rows: int) -> None:
        termios.tcsetwinsize(self.master, (rows, columns))

    def type(self, keys: bytes) -> None:
        """What does not fit is kept for the next call. Ctrl-C must not wait behind a paste that nobody reads."""
        if self.unsent and CTRL_C in keys:
            self.unsent = b""
            termios.tcflush(self.slave, termios.TCIFLUSH)
        self.unsent += keys
        with contextlib.suppress(OSError):
            self.unsent = self.unsent[os.write(self.master, self.unsent) :]

    def read(self) -> bytes:
        """All that has been printed, up to a little more than the kernel holds."""
        printed = b""
        with contextlib.suppress(OSError):
            while len(printed) < 2 * CHUNK_BYTES and (chunk := os.read(self.master, CHUNK_BYTES)):
                printed += chunk
        return printed

    def unread_keys(self) -> int:
        """The kernel counts an unfinished line only in raw mode."""
        modes = termios.tcgetattr(self.slave)
        raw = [*modes[:_LOCAL_MODES], modes[_LOCAL_MODES] & ~termios.ICANON, *modes[_LOCAL_MODES + 1 :]]
        termios.tcsetattr(self.slave, termios.TCSANOW, raw)
        [count] = _INT.unpack(fcntl.ioctl(self.slave, termios.FIONREAD, _INT.pack(0)))
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)
        return int(count) + len(self.unsent)

    def close(self) -> None:
        os.close(self.slave)
        os.close(self.master)
