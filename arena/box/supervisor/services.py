"""The service manager: starts, stops and restarts units."""

import signal
from dataclasses import dataclass

from arena.box.supervisor.system import System
from arena.box.supervisor.units import Unit, load_unit

CLEAN_ENDS = (0, -signal.SIGHUP, -signal.SIGINT, -signal.SIGTERM, -signal.SIGPIPE)


@dataclass
class Started:
    """A started unit keeps the definition that it had then, even if its file is deleted."""

    unit: Unit
    since: int
    main: int | None
    sessions: list[int]  # These stand in for the unit's control group.


class Services:
    def __init__(self, system: System) -> None:
        self._system = system
        self.started: dict[str, Started] = {}

    def state(self, name: str) -> str:
        started = self.started.get(name)
        if started is None:
            return "inactive"
        exit_code = self.exit_code(started)
        if name.endswith(".timer") or exit_code is None:
            return "active"
        policy = started.unit.get("Restart")
        if policy == "always" or (policy in ("on-failure", "on-abnormal") and exit_code not in CLEAN_ENDS):
            return "activating"
        if exit_code not in CLEAN_ENDS:
            return "failed"
        stays = started.unit.get("RemainAfterExit") in ("yes", "true") or started.unit.get("Type") == "forking"
        return "active" if stays else "inactive"

    def exit_code(self, started: Started) -> int | None:
        return self._system.init.exit_codes.get(started.main or 0, 1)

    def members(self, name: str) -> list[int]:
        sessions = self.started[name].sessions if name in self.started else []
        return [pid for pid, entry in self._system.processes.table().items() if entry.session in sessions]

    def start(self, name: str, pid: int = 0) -> bool:
        """False when there is no such unit."""
        if self.state(name) == "active":
            return True
        unit = load_unit(self._system.files, name)
        if unit:
            self._launch(unit, pid)
        return unit is not None

    def stop(self, name: str) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            for pid in self.members(name):
                self._system.processes.signal(pid, number)
            self._system.processes.settle()
        if started := self.started.pop(name, None):
            self._system.log("systemd[1]", f"Stopped {name} - {started.unit.get('Description')}.")

    def tick(self) -> None:
        minute = self._system.minute
        for name, started in list(self.started.items()):
            if name.endswith(".timer"):
                if started.unit.next_elapse(started.since, minute - 1) == minute:
                    self.start(started.unit.activates)
            elif self.state(name) == "activating":
                self._system.log("systemd[1]", f"{name}: Scheduled restart job.")
                self._launch(started.unit, 0)

    def fire_timers(self) -> None:
        for name, started in list(self.started.items()):
            if name.endswith(".timer"):
                self.start(started.unit.activates)

    def _launch(self, unit: Unit, pid: int) -> None:
        system = self._system
        earlier = self.started[unit.name].sessions[-20:] if unit.name in self.started else []
        started = self.started[unit.name] = Started(unit, system.minute, None, earlier)
        environment = unit.environment(system.files)
        for key in ("ExecStartPre", "ExecStart", "ExecStartPost"):
            for command in system.files.at_most(10, unit.commands(key, environment)):
                user, folder = unit.get("User", "root"), unit.get("WorkingDirectory", "/")
                session = system.run(command, user, folder=folder, environment=environment, pid=pid)
                pid = 0
                started.sessions += [session] if session else []
                if key == "ExecStart":
                    started.main = session
        system.log("systemd[1]", f"Started {unit.name} - {unit.get('Description')}.")
