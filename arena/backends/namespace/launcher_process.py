"""The owner's handle on the launcher. A virtual machine's guest uses it too, so it needs only the standard library."""

import atexit
import json
import os
import select
import socket
import subprocess
import threading
from pathlib import Path

from arena.backends.environment import python_path
from arena.backends.namespace.apparmor import module_command
from arena.box.linux import SYSTEM_PATH
from arena.errors import SetupError

PASSED_ON = ("ARENA_BOX_FILES", "ARENA_SLOWDOWN", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR")


class LauncherProcess:
    def __init__(self, image: Path, cgroups: bool) -> None:
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._spare: socket.socket | None = None
        self._socket, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        # The launcher gets a minimal environment, so that the owner's API keys cannot reach a box.
        environment = {"PATH": SYSTEM_PATH, "TZ": "UTC0"} | python_path()
        environment |= {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        command = module_command("arena.backends.namespace.launcher")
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
        os.register_at_fork(after_in_child=self._drop_spare)  # Or a child would keep a later box of ours alive.

    @property
    def usable(self) -> bool:
        return self._owner == os.getpid() and self._process.poll() is None

    def fork_supervisor(self) -> socket.socket:
        near_end, far_end = socket.socketpair()
        with far_end:
            socket.send_fds(self._socket, [b"supervisor"], [far_end.fileno()])
        return near_end

    def warm_supervisor(self) -> socket.socket:
        """One that was forked at the last call, and has made its namespaces since. It has never held a box."""
        with self._lock:
            if self._spare and _has_ended(self._spare):
                self._drop_spare()
            warm, self._spare = self._spare or self.fork_supervisor(), self.fork_supervisor()
            return warm

    def close(self) -> None:
        self._drop_spare()
        if self.usable:
            self._socket.shutdown(socket.SHUT_RDWR)
            self._process.wait()
        self._socket.close()

    def _drop_spare(self) -> None:
        spare, self._spare = self._spare, None
        if spare:
            spare.close()


def _has_ended(supervisor: socket.socket) -> bool:
    """Before it is asked anything, a supervisor speaks only to say that it has failed."""
    poll = select.poll()
    poll.register(supervisor, select.POLLIN)
    return bool(poll.poll(0))


def _own_scope(environment: dict[str, str]) -> list[str]:
    """A command prefix that asks systemd for a delegated cgroup, where systemd manages cgroup v2. Otherwise empty."""
    if not (Path("/run/systemd/system").exists() and Path("/sys/fs/cgroup/cgroup.controllers").exists()):
        return []
    manager = "--user" if os.geteuid() else "--system"
    prefix = ["systemd-run", manager, "--scope", "--quiet", "--collect", "--property=Delegate=yes"]
    granted = subprocess.run([*prefix, "true"], env=environment, capture_output=True).returncode == 0
    return prefix if granted else []
