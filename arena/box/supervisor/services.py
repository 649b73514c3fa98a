"""The service manager: starts, stops, reloads and restarts units."""

import contextlib
import signal
import socket
from dataclasses import dataclass, field

from arena.box.supervisor.accounts import ROOT, read_accounts
from arena.box.supervisor.invocation import number
from arena.box.supervisor.system import System
from arena.box.supervisor.timers import Timer, has_trigger
from arena.box.supervisor.units import TARGETS, USER_MANAGER, Command, Unit, Units

CLEAN_ENDS = (0, -signal.SIGHUP, -signal.SIGINT, -signal.SIGTERM, -signal.SIGPIPE)
NOTIFY_SOCKET = "/run/systemd/notify"
LINGER = "/var/lib/systemd/linger"
START_S, STOP_S = 8.0, 2.0
MAX_COMMANDS = 10
MAX_STARTED = 400  # In all managers together.


@dataclass
class Started:
    unit: Unit  # As it was when it started, or at the last daemon-reload.
    since: float
    main: int | None = None
    sessions: list[int] = field(default_factory=list)  # With their descendants, these stand in for a control group.
    exit_code: int | None = None  # Of a start that failed, or of a command that does not stay.
    stays: bool = False  # It is active without a main process.
    gave_up: bool = False
    timer: Timer | None = None


class Services:
    """The system's manager. Each user's is another, which `user@UID.service` starts and stops."""

    def __init__(self, system: System, units: Units | None = None, parent: "Services | None" = None) -> None:
        self._system, self._root = system, parent or self
        self.units = units or Units(system.files)
        self.started: dict[str, Started] = {}
        self._users: dict[str, Services] = {}  # By the name of their unit.
        self._ready = False
        if parent is None:
            self._notices = system.listen(NOTIFY_SOCKET, socket.SOCK_DGRAM)
            system.events.watch(self._notices.fileno(), self._read_notice)

    def of_user(self, user: str) -> "Services":
        """The manager of a user who exists."""
        account = read_accounts(self._system.files)[user]
        name, units = f"user@{account.uid}.service", Units.of_user(self._system.files, account)
        manager = self._users.setdefault(name, Services(self._system, units, self))
        manager.units = units
        return manager

    def managers(self) -> "list[Services]":
        return [self, *self._users.values()]

    def unit(self, name: str) -> Unit:
        """As the manager knows it."""
        return self.started[name].unit if name in self.started else self.units.load(name)

    def state(self, name: str) -> str:
        started = self.started.get(name)
        if started is None:
            return "active" if name in TARGETS else "inactive"
        if (exit_code := self.exit_code(started)) is None:
            return "active"
        if _restarts(started.unit, exit_code) and not started.gave_up:
            return "activating"
        return "failed" if exit_code not in CLEAN_ENDS else "active" if started.stays else "inactive"

    def exit_code(self, started: Started) -> int | None:
        exit_codes = self._system.init.exit_codes
        if started.main and exit_codes.get(started.main) is not None and started.unit.get("Type") == "forking":
            self._adopt(started)  # It may have handed over to a new process, as nginx does in an upgrade.
        return exit_codes.get(started.main, 1) if started.main else started.exit_code

    def main_pid(self, name: str) -> int:
        started = self.started.get(name)
        return (started.main or 0) if started and self.exit_code(started) is None else 0

    def members(self, name: str) -> list[int]:
        manager = self._users.get(name)
        units = manager.started.values() if manager else [self.started[name]] if name in self.started else []
        sessions = {session for started in units for session in started.sessions}
        mains = {started.main for started in units}
        table = self._system.processes.table() if sessions else {}
        members = {pid for pid, entry in table.items() if entry.session in sessions or pid in mains}
        while children := {pid for pid, entry in table.items() if entry.parent in members} - members:
            members |= children
        return sorted(members)

    def boot(self) -> None:
        """Start all that is enabled."""
        targets = [unit for unit in map(self.units.load, TARGETS) if unit.is_loaded]
        for unit in self.units.pulled_in(targets):
            self._launch_unless_active(unit)

    def start(self, name: str, pid: int = 0) -> None:
        """Start a unit with all that it wants. Only what runs before the episode has a `pid`, and goes first."""
        unit = self.units.load(name := self.units.real_name(name))
        if not unit.is_loaded:
            return
        if pid:
            self._launch_unless_active(unit, pid)
        for each in self.units.pulled_in([unit]):
            if not (pid and each.name in self.started):
                self._launch_unless_active(each)

    def stop(self, name: str) -> list[str]:
        """Stop a unit, after all that cannot run without it. Returns those that were active."""
        names = [name]
        for needed in names:
            names += [each for each in self._naming(needed, "PartOf", "Requires", "BindsTo") if each not in names]
        active = [each for each in names if self.state(each) == "active"]
        for each in reversed(names):
            self._stop(each)
        return active

    def restart(self, name: str) -> None:
        for each in dict.fromkeys([name, *self.stop(name)]):
            self.start(each)

    def reload(self, name: str) -> bool:
        """Whether it worked."""
        worked = True
        for each in [name, *self._naming(name, "ReloadPropagatedFrom")]:
            if (started := self.started.get(each)) and self.state(each) == "active":
                started.unit = unit if (unit := self.units.load(each)).is_loaded else started.unit
                worked &= (reloaded := self._run_all(started, "ExecReload"))
                self._log(f"{'Reloaded' if reloaded else 'Reload failed for'} {started.unit.title}.")
        return worked

    def read_units_again(self) -> None:
        """What a deleted or masked unit started keeps running, but its settings are forgotten."""
        for name, started in list(self.started.items()):
            started.unit = self.units.load(name) if name not in self._users else started.unit
            if started.timer and not started.unit.is_loaded:
                del self.started[name]
            elif started.timer:
                started.timer.plan(started.unit, self._system.minute)

    def tick(self) -> None:
        minute = self._system.minute
        for manager in self.managers():
            for name, started in list(manager.started.items()):
                if (timer := started.timer) and timer.due is not None and timer.due <= minute:
                    timer.last = minute
                    timer.plan(started.unit, minute)
                    manager.start(started.unit.activates)
                elif manager.state(name) == "activating":
                    manager._log(f"{name}: Scheduled restart job.")
                    manager._launch(started.unit, 0)

    def fire_timers(self) -> None:
        for manager in self.managers():
            for started in list(manager.started.values()):
                if started.timer:
                    manager.start(started.unit.activates)

    def _naming(self, name: str, *keys: str) -> list[str]:
        return [each for each, started in self.started.items() if each != name and name in started.unit.names(*keys)]

    def _log(self, message: str) -> None:
        self._system.log("systemd[1]" if self.units.is_system else "systemd", message)

    def _stop(self, name: str) -> None:
        if manager := self._users.get(name):
            for each in reversed(list(manager.started)):
                manager._stop(each)
        if (started := self.started.get(name)) is None:
            # What an init script started before the episode, only that script can stop.
            if (unit := self.units.load(name)).get("SourcePath"):
                self._run_all(Started(unit, 0), "ExecStop")
            return
        system, unit = self._system, started.unit
        if self.state(name) == "active":
            self._run_all(started, "ExecStop")
        main = [started.main] if started.main and self.exit_code(started) is None else []
        members, mode = self.members(name), unit.get("KillMode")
        first = signal.Signals.__members__.get(unit.get("KillSignal"), signal.SIGTERM)
        for pid in main if mode in ("process", "mixed") else members:
            system.processes.signal(pid, first)
            system.processes.signal(pid, signal.SIGCONT)
        for pid in main:
            system.wait_for(pid, STOP_S, unless_asleep=True)
        system.processes.settle()
        for pid in main if mode == "process" else {*members, *self.members(name)}:
            system.processes.signal(pid, signal.SIGKILL)
        system.processes.settle()
        self.started.pop(name, None)
        self._run_all(started, "ExecStopPost")
        self._log(f"Stopped {unit.title}.")

    def _launch_unless_active(self, unit: Unit, pid: int = 0) -> None:
        if self.state(unit.name) != "active":
            self._launch(unit, pid)

    def _launch(self, unit: Unit, pid: int) -> None:
        system, root = self._system, self._root
        if unit.name not in self.started and sum(len(each.started) for each in root.managers()) >= MAX_STARTED:
            system.files.skipped = True
            return
        for path in unit.settings.get("ConditionPathExists", []):
            if path.startswith(("/", "!/")) and bool(system.files.mode(path.lstrip("!"))) == path.startswith("!"):
                self.started.pop(unit.name, None)
                self._log(f"{unit.title} was skipped because of an unmet condition check (ConditionPathExists={path}).")
                return
        now = system.wall_clock.now()
        if self.units.account and (own := f"user@{self.units.account.uid}.service") not in root.started:
            root.started[own] = Started(root.units.load(own), now, exit_code=0, stays=True)
        earlier = self.started[unit.name].sessions[-20:] if unit.name in self.started else []
        started = self.started[unit.name] = Started(unit, now, sessions=earlier, exit_code=0)
        leaves_children = unit.get("Type") == "forking" and not unit.get("PIDFile")
        started.stays = unit.kind != "service" or unit.is_set("RemainAfterExit") or leaves_children
        if self._activate(started, pid):
            self._log(f"{'Finished' if unit.get('Type') == 'oneshot' else 'Started'} {unit.title}.")
        else:
            started.exit_code = 1
            self._log(f"Failed to start {unit.title}.")

    def _activate(self, started: Started, pid: int) -> bool:
        system, unit = self._system, started.unit
        if unit.kind == "timer" and has_trigger(unit):
            started.timer = Timer(system.wall_clock.start, system.minute, is_old=bool(pid))
            started.timer.plan(unit, system.minute)
            return True
        if USER_MANAGER.fullmatch(unit.name) and (account := self.units.managed_account(unit.name)):
            self.of_user(account.name).boot()
            return True
        if unit.kind != "service":
            return unit.kind == "target"
        self._make_runtime_folder(unit)
        # What runs from before the episode has long passed a test of its settings, which is slow.
        has_passed = pid and all("-t" in line.split() for line in unit.settings.get("ExecStartPre", []))
        if not (has_passed or self._run_all(started, "ExecStartPre")):
            started.gave_up = not unit.get("RestartSec")  # systemd would reach its limit of five tries at once.
            return False
        return self._run_main(started, pid) and self._run_all(started, "ExecStartPost")

    def _run_main(self, started: Started, pid: int) -> bool:
        system, unit = self._system, started.unit
        if unit.get("Type") in ("oneshot", "forking"):
            worked = self._run_all(started, "ExecStart", pid)
            if worked and (path := unit.get("PIDFile")):
                system.wait_until(lambda: system.files.read(path).endswith("\n"), STOP_S)
                self._adopt(started)
            return worked
        root = self._root
        root._ready = unit.get("Type") != "notify"
        for command in unit.commands("ExecStart", environment := self._environment(started))[:1]:
            started.main = self._run(started, command, environment, pid, stays=True)
        system.wait_until(lambda: root._ready or self.exit_code(started) is not None, START_S)
        system.processes.settle()
        return started.main is not None and self.exit_code(started) in (None, 0)

    def _adopt(self, started: Started) -> None:
        """A daemon that has left its parent is init's child, so its end is reported too."""
        pid = number(self._system.files.read(started.unit.get("PIDFile")).partition("\n")[0].strip())
        if pid and (entry := self._system.processes.table().get(pid)):
            started.main = pid
            started.sessions.append(entry.session)
            self._system.init.exit_codes[started.main] = None

    def _run_all(self, started: Started, key: str, pid: int = 0) -> bool:
        """Run commands that should end, in turn, until one fails."""
        environment = self._environment(started)
        for command in self._system.files.at_most(MAX_COMMANDS, started.unit.commands(key, environment)):
            running = self._run(started, command, environment, pid)
            exit_code = self._system.wait_for(running, START_S, unless_asleep=True) if running else 1
            if exit_code and not command.may_fail:
                return False
            pid = 0
        return True

    def _run(
        self, started: Started, command: Command, environment: dict[str, str], pid: int, *, stays: bool = False
    ) -> int | None:
        unit, owner = started.unit, self.units.account
        user = owner.name if owner else "root" if command.as_root else unit.get("User", "root")
        folder = unit.get("WorkingDirectory", "~" if owner else "/").lstrip("-").removeprefix("~")
        words = _keeping_output(unit, command.words)
        session = self._system.run(words, user, folder=folder, environment=environment, pid=pid, stays=stays)
        started.sessions += [session] if session else []
        return session

    def _environment(self, started: Started) -> dict[str, str]:
        environment = started.unit.environment(self._system.files)
        environment |= {"NOTIFY_SOCKET": NOTIFY_SOCKET} if started.unit.get("Type") == "notify" else {}
        return environment | ({"MAINPID": str(started.main)} if started.main else {})

    def _make_runtime_folder(self, unit: Unit) -> None:
        account = read_accounts(self._system.files).get(unit.get("User"), ROOT)
        for name in unit.get("RuntimeDirectory").split()[:MAX_COMMANDS] if self.units.is_system else []:
            with contextlib.suppress(OSError):
                self._system.files.make_folder(f"/run/{name}", account.uid, account.gid)

    def _read_notice(self) -> None:
        with contextlib.suppress(OSError):
            self._ready |= b"READY=1" in self._notices.recv(4096)


def _restarts(unit: Unit, exit_code: int) -> bool:
    if str(exit_code) in unit.get("RestartPreventExitStatus").split():
        return False
    policy = unit.get("Restart")
    if exit_code in CLEAN_ENDS:
        return policy in ("always", "on-success")
    return policy in ("always", "on-failure") or (policy in ("on-abnormal", "on-abort") and exit_code < 0)


def _keeping_output(unit: Unit, words: list[str]) -> list[str]:
    """There is no journal, so output is kept only where the unit names a file that its user may write."""
    kind, _, path = unit.get("StandardError", unit.get("StandardOutput")).partition(":")
    redirected = ["/bin/sh", "-c", 'command exec >>"$0" 2>&1; exec "$@"', path, *words]
    return redirected if kind in ("append", "file") else words
