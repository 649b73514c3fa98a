"""The owner's side. One idle launcher forks each box's supervisor: far quicker than starting Python again."""

import atexit
import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from arena.backends.namespace.image import ensure_image
from arena.backends.namespace.prerequisites import check_prerequisites
from arena.box import channel
from arena.box.backend import Prerequisite, Progress, announce
from arena.box.linux import SYSTEM_PATH
from arena.box.recipe import recipe_version
from arena.errors import BoxError, SetupError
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
        ensure_image(progress, layers)
        return recipe_version()

    def enforcement(self) -> dict[str, str]:
        versions = self._running_launcher().cgroup_versions
        return {
            limit: f"cgroup v{versions[controller]}" if controller in versions else otherwise
            for limit, (controller, otherwise) in LIMITS.items()
        } | {"disk": "sized tmpfs"}

    def connect(self, machine: Machine) -> "SupervisorSocket":
        self.prepare(layers=machine.layers)
        return SupervisorSocket(self._running_launcher().fork_supervisor())

    def _running_launcher(self) -> "LauncherProcess":
        with self._lock:
            if self._launcher is None or not self._launcher.usable:
                self._launcher = LauncherProcess(ensure_image(), self._cgroups)
            return self._launcher


class SupervisorSocket:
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


class LauncherProcess:
    def __init__(self, image: Path, cgroups: bool) -> None:
        self._owner = os.getpid()
        self._socket, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        # The launcher gets a minimal environment, so that the owner's API keys cannot reach a box.
        environment = {"PATH": SYSTEM_PATH, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "TZ": "UTC0"}
        environment |= {name: os.environ[name] for name in ("XDG_RUNTIME_DIR", "LD_LIBRARY_PATH") if name in os.environ}
        command = [sys.executable, "-P", "-m", "arena.backends.namespace.launcher"]
        with far_end:
            self._process = subprocess.Popen(
                [*_own_scope(environment), *command, "--cgroups"] if cgroups else command,
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                cwd=image,
                env=environment,
                start_new_session=True,  # Ctrl-C is for the owner, who then closes its boxes.
            )
        greeting = self._socket.recv(4096)
        if not greeting:
            self.close()
            raise SetupError("The launcher of boxes did not start. Its reason is on the arena's standard error.")
        self.cgroup_versions: dict[str, int] = json.loads(greeting)
        atexit.register(self.close)

    @property
    def usable(self) -> bool:
        return self._owner == os.getpid() and self._process.poll() is None

    def fork_supervisor(self) -> socket.socket:
        near_end, far_end = socket.socketpair()
        with far_end:
            socket.send_fds(self._socket, [b"supervisor"], [far_end.fileno()])
        return near_end

    def close(self) -> None:
        if self.usable:
            self._socket.shutdown(socket.SHUT_RDWR)
            self._process.wait()
        self._socket.close()


def _own_scope(environment: dict[str, str]) -> list[str]:
    """A command prefix that asks systemd for a delegated cgroup, where systemd manages cgroup v2. Otherwise empty."""
    if not (Path("/run/systemd/system").exists() and Path("/sys/fs/cgroup/cgroup.controllers").exists()):
        return []
    manager = "--user" if os.geteuid() else "--system"
    prefix = ["systemd-run", manager, "--scope", "--quiet", "--collect", "--property=Delegate=yes"]
    granted = subprocess.run([*prefix, "true"], env=environment, capture_output=True).returncode == 0
    return prefix if granted else []
