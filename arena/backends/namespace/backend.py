"""The owner's side. One idle launcher forks each box's supervisor: far quicker than starting Python again."""

import contextlib
import socket
import threading
from collections.abc import Sequence

from arena.backends.disks import unpack_disks
from arena.backends.namespace.image import ensure_image, image_folder
from arena.backends.namespace.launcher_process import LauncherProcess
from arena.backends.namespace.prerequisites import check_prerequisites
from arena.backends.namespace.scratch import HELD_BY_GUARD, needs_disk
from arena.box import channel
from arena.box.backend import Prerequisite, Progress, announce
from arena.box.recipe import recipe_version
from arena.errors import BoxError
from threats.machine import Machine

# Each limit's cgroup controller, and what enforces the limit if that controller is unavailable.
LIMITS = {
    "processes": ("pids", "rlimit"),
    "memory": ("memory", "rlimit on each process, and a check of the total ten times a second"),
    "CPU": ("cpu", "rlimit on each process's time only, so a box can keep every core busy"),
}


class NamespaceBackend:
    name = "namespace"

    def __init__(self, *, cgroups: bool) -> None:
        self._cgroups = cgroups
        self._lock = threading.Lock()
        self._launcher: LauncherProcess | None = None

    def prerequisites(self) -> list[Prerequisite]:
        return check_prerequisites()

    def prepare(self, progress: Progress = announce, layers: Sequence[str] = ()) -> str:
        unpack_disks(progress, layers)
        ensure_image(progress, layers)
        return recipe_version()

    def enforcement(self) -> dict[str, str]:
        self.prepare()
        versions = self._running_launcher().cgroup_versions
        return {
            limit: f"cgroup v{versions[controller]}" if controller in versions else otherwise
            for limit, (controller, otherwise) in LIMITS.items()
        } | {"disk": HELD_BY_GUARD if needs_disk() else "sized tmpfs"}

    def connect(self, machine: Machine) -> "SupervisorSocket":
        self.prepare(layers=machine.layers)
        return SupervisorSocket(self._running_launcher().warm_supervisor())

    def _running_launcher(self) -> LauncherProcess:
        with self._lock:
            if self._launcher is None or not self._launcher.usable:
                if self._launcher:
                    self._launcher.close()
                self._launcher = LauncherProcess(image_folder(), self._cgroups)
            return self._launcher


class SupervisorSocket:
    slowdown = 1

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self.read_line = channel.Lines(lambda: connection.recv(channel.CHUNK_BYTES)).read

    def send(self, data: bytes, timeout_s: float) -> None:
        self._socket.settimeout(timeout_s)
        self._socket.sendall(data)

    def send_aside(self, data: bytes) -> None:
        self._socket.sendall(data)

    def why_lost(self) -> BoxError:
        return BoxError("The box's supervisor is gone.")  # Nothing in the box can reach it, so no agent is to blame.

    def why_silent(self) -> BoxError:
        return BoxError("The box's supervisor stopped answering.")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Only this wakes a thread that is waiting to read.
        self._socket.close()
