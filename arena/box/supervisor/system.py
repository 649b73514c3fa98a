"""What the shell, the scheduler and the service manager all work with."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from arena.box.supervisor import pins
from arena.box.supervisor.accounts import read_accounts
from arena.box.supervisor.events import Events
from arena.box.supervisor.files import Files
from arena.box.supervisor.init import Init
from arena.box.supervisor.processes import Processes

SYSLOG = "/var/log/syslog"


@dataclass
class System:
    hostname: str
    address: str  # Where the supervisor reaches the box's services.
    files: Files
    events: Events
    init: Init
    processes: Processes
    make_room: Callable[[], None]  # Raises the disk's limits for the reboot test.
    check_machine: Callable[[], None]  # Raises `BoxError` if the machine has harmed the box.
    hide: pins.Hide = pins.leave_visible
    hindered: bool = False  # A program has lacked a process, the CPU or the disk.
    minute: int = 0  # Ticks since the box started.
    logging: bool = False

    def run(
        self,
        arguments: Sequence[str],
        user: str = "root",
        *,
        folder: str = "",
        environment: Mapping[str, str] | None = None,
        pid: int = 0,
    ) -> int | None:
        """Start a program and wait until it has ended or is idle. Starting one at a time keeps pids repeatable."""
        account = read_accounts(self.files).get(user)
        if account is None:
            return None
        started = self.init.spawn(arguments, account, folder=folder, environment=environment, pid=pid)
        self.processes.settle()
        self.hindered |= started is None or self.processes.timed_out or self.files.is_full()
        return started

    def log(self, source: str, message: str) -> None:
        if self.logging:
            self.files.write(SYSLOG, f"{time.strftime('%b %e %T')} {self.hostname} {source}: {message}\n", append=True)
