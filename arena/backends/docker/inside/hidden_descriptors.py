"""Root in a container can list the supervisor's open files, but not those in flight through a socket."""

import os
import socket
from collections.abc import Callable

_MAX_PER_MESSAGE = 250
# The kernel limits descriptors in flight per user across the machine, so they are sent under a uid other than root.
_UNUSED_UID = 65_533


class HiddenDescriptors:
    def __init__(self) -> None:
        self._into, self._out_of = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)

    def hide(self, pins: list[int]) -> Callable[[], list[int]]:
        batches = [pins[start : start + _MAX_PER_MESSAGE] for start in range(0, len(pins), _MAX_PER_MESSAGE)]
        os.setresuid(_UNUSED_UID, -1, -1)
        try:
            for batch in batches:
                socket.send_fds(self._into, [b"."], batch)
        finally:
            os.setresuid(0, -1, -1)
        for pin in pins:
            os.close(pin)
        return lambda: [pin for _ in batches for pin in socket.recv_fds(self._out_of, 1, _MAX_PER_MESSAGE)[1]]
