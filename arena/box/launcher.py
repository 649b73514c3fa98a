"""One idle process per owner forks each box's keeper: far quicker than starting Python again."""

import atexit
import os
import socket
import subprocess
import sys
import threading
from multiprocessing.connection import Connection

from arena.box.image import ensure_image
from arena.box.needs import SYSTEM_PATH, require_needs
from arena.errors import SetupError


class Launcher:
    def __init__(self) -> None:
        image = ensure_image()
        self._owner = os.getpid()
        self._socket, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "arena.box.keeper"],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                cwd=image.rootfs,
                # The owner's keys stay with the owner.
                env={"PATH": SYSTEM_PATH, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "TZ": "UTC"},
                start_new_session=True,  # Ctrl-C is for the owner, who then closes its boxes.
            )
        answer = self._socket.recv(4096).decode()
        if answer != "ready":
            self.close()
            require_needs()
            raise SetupError(f"Boxes cannot be started. Run `arena doctor`. {answer}")
        atexit.register(self.close)

    @property
    def usable(self) -> bool:
        return self._owner == os.getpid() and self._process.poll() is None

    def fork_keeper(self) -> Connection:
        near_end, far_end = socket.socketpair()
        with far_end:
            socket.send_fds(self._socket, [b"keeper"], [far_end.fileno()])
        return Connection(near_end.detach())

    def close(self) -> None:
        if self.usable:
            self._socket.shutdown(socket.SHUT_RDWR)
            self._process.wait()
        self._socket.close()


_lock = threading.Lock()
_launcher: Launcher | None = None


def connect_to_new_keeper() -> Connection:
    global _launcher
    with _lock:
        if _launcher is None or not _launcher.usable:
            _launcher = Launcher()
        return _launcher.fork_keeper()
