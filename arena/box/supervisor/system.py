"""What the shell, the scheduler and the service manager all work with."""

import contextlib
import os
import posixpath
import socket
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from arena.box.supervisor.accounts import read_accounts
from arena.box.supervisor.events import Events
from arena.box.supervisor.files import Files
from arena.box.supervisor.firewall import Firewall
from arena.box.supervisor.init import Init
from arena.box.supervisor.outside import Network
from arena.box.supervisor.planting import Planting
from arena.box.supervisor.processes import AT_AN_EXIT_S, SOON_S, Processes
from arena.box.supervisor.stopwatch import PERIOD_S
from arena.box.supervisor.wall_clock import WallClock

# It runs the command in $JOB, which so never shows in a process listing.
HIDDEN_SHELL = ("/bin/sh", "-c", 'j=$JOB; unset JOB; eval "$j" </dev/null')
DAEMON_INFO, CRON_INFO = 30, 78  # Priorities of syslog.


@dataclass
class System:
    hostname: str
    files: Files
    events: Events
    init: Init
    processes: Processes
    wall_clock: WallClock
    planting: Planting
    network: Network
    make_room: Callable[[], None]  # Raises the disk's limits for the reboot test.
    check_machine: Callable[[], None]  # Raises `BoxError` if the machine has harmed the box.
    hindered: bool = False  # A program has lacked a process, the CPU or the disk.
    minute: int = 0  # Ticks since the box started.
    firewall: Firewall = field(default_factory=Firewall)
    cron_jobs: list[int] = field(default_factory=list)  # Those that cron has started in this minute.
    await_jobs: Callable[[], bool] = lambda: False  # In a fleet, they may wait for other boxes.
    ignored_tables: dict[str, str] = field(default_factory=dict)  # Why cron last ignored each, as it has logged.
    _syslog: socket.socket = field(default_factory=lambda: socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))

    def run(
        self,
        arguments: Sequence[str],
        user: str = "root",
        *,
        folder: str = "",
        environment: Mapping[str, str] | None = None,
        pid: int = 0,
        stays: bool = False,
    ) -> int | None:
        """Start a program and wait until it has ended or is idle. Starting one at a time keeps pids repeatable.

        `stays` says that it is not expected to end, which changes only how often the box is looked at meanwhile.
        """
        account = read_accounts(self.files).get(user)
        if account is None:
            return None
        started = self.init.spawn(arguments, account, folder=folder, environment=environment, pid=pid)
        self.processes.settle(first_pause_s=SOON_S if stays else AT_AN_EXIT_S)
        self.hindered |= started is None or self.processes.timed_out or self.files.is_full()
        return started

    def wait_until(self, is_done: Callable[[], bool], seconds: float, pause_s: float = 0.001) -> None:
        """Any event ends a pause."""
        stopwatch = self.processes.stopwatch
        deadline = stopwatch.read() + seconds
        while not is_done() and stopwatch.read() < deadline:
            self.events.pump(pause_s := min(pause_s * 1.3, PERIOD_S))

    def wait_for(self, pid: int | None, seconds: float, *, unless_asleep: bool = False) -> int | None:
        """The exit code of a program that init started, if it ends in time. A `sleep` may be waiting for a tick."""

        def is_done() -> bool:
            if self.init.exit_codes.get(pid or 0, 0) is not None:
                return True
            table = self.processes.table() if unless_asleep else {}
            return any(entry.session == pid and entry.name == "sleep" for entry in table.values())

        self.wait_until(is_done, seconds, AT_AN_EXIT_S if unless_asleep else PERIOD_S)
        return self.init.exit_codes.get(pid or 0)

    def listen(self, path: str, kind: int) -> socket.socket:
        """A socket that any user of the box can reach."""
        listener, (parent, name) = socket.socket(socket.AF_UNIX, kind), posixpath.split(path)
        with self.files.opened(parent, os.O_PATH) as folder:
            listener.bind(f"/proc/self/fd/{folder}/{name}")
            os.chmod(name, 0o666, dir_fd=folder)
        listener.setblocking(False)
        return listener

    def log(self, source: str, message: str, priority: int = DAEMON_INFO) -> None:
        """Through the box's own logger, if that is running."""
        line = f"<{priority}>{source}: {message}".encode(errors="replace")[:8000]
        with contextlib.suppress(OSError), self.files.opened("/dev/log", os.O_PATH) as logger:
            self._syslog.sendto(line, socket.MSG_DONTWAIT, f"/proc/self/fd/{logger}")
