"""The verbs of systemctl, service and journalctl."""

import contextlib
import posixpath
import signal
from collections.abc import Callable

from arena.box.supervisor.services import Services
from arena.box.supervisor.system import SYSLOG, System
from arena.box.supervisor.units import LOCAL, NAME, TARGETS, Unit, enabled_units, installed_units, is_masked, load_unit

VALUED_OPTIONS = {
    "-t": "--type",
    "-p": "--property",
    "-s": "--signal",
    "-u": "--unit",
    "-n": "--lines",
    "-o": "--output",
    "-g": "--grep",
    "-S": "--since",
    "-U": "--until",
    "--state": "--state",
}
DETAIL = {"activating": "auto-restart", "failed": "failed", "inactive": "dead"}


class Refusal(Exception):
    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class Invocation:
    """One command line. `execute` fills `lines` and `exit_code`, or raises `Refusal`."""

    def __init__(self, system: System, services: Services, arguments: list[str]) -> None:
        self._system, self._files, self._services = system, system.files, services
        self._program = posixpath.basename(arguments[0])
        self._words: list[str] = []
        self._options: dict[str, str] = {}
        self.lines: list[str] = []
        self.exit_code = 0
        rest = iter(arguments[1:])
        for argument in rest:
            name, equals, value = argument.partition("=")
            name = VALUED_OPTIONS.get(name, name)
            if not argument.startswith("-"):
                self._words.append(argument)
            elif name in VALUED_OPTIONS.values() and not equals:
                self._options[name] = ",".join(filter(None, [self._options.get(name), next(rest, "")]))
            else:
                self._options[name] = value

    def execute(self) -> None:
        if self._program == "journalctl":
            return self._journal()
        if self._program == "service":
            if "--status-all" in self._options:
                return self._status_all()
            if len(self._words) < 2:
                raise Refusal("Usage: service --status-all | service NAME start|stop|restart|reload|status")
            self._words = [self._words[1], self._words[0]]
        verb, *names = self._words or ["list-units"]
        listings: dict[str, Callable[[list[str]], None]] = {
            "list-units": self._list_units,
            "list-unit-files": self._list_unit_files,
            "list-timers": self._list_timers,
            "daemon-reload": lambda _: None,  # Unit files are read afresh at each start.
            "reset-failed": self._reset_failed,
        }
        actions: dict[str, Callable[[str], None]] = {
            **dict.fromkeys(["restart", "reload", "reload-or-restart", "try-restart"], self._restart),
            "start": self._start,
            "stop": self._stop,
            "kill": self._kill,
            "enable": self._enable,
            "disable": self._disable,
            "mask": self._mask,
            "unmask": self._unmask,
            "status": self._status,
            "cat": self._cat,
            "show": self._show,
            "is-active": lambda name: self._answer(self._services.state(name), "active", 3),
            "is-failed": lambda name: self._answer(self._services.state(name), "failed", 1),
            "is-enabled": lambda name: self._answer(self._file_state(self._known(name).name), "enabled", 1),
        }
        if verb in listings or (verb == "status" and not names):
            return listings.get(verb, self._list_units)(names)
        if verb not in actions or "--help" in self._options:
            raise Refusal(f"Unknown command verb {verb}. Known: {', '.join(sorted([*listings, *actions]))}.")
        if not names:
            raise Refusal("Too few arguments.")
        for name in names[:50]:
            try:
                actions[verb](self._full_name(name))
            except OSError as error:
                raise Refusal(f"Failed to {verb} {name}: {error.strerror}") from None
        return None

    def _full_name(self, name: str) -> str:
        if name.isascii() and name.isdigit():
            owners = [unit for unit in self._services.started if int(name) in self._services.members(unit)]
            if not owners:
                raise Refusal(f"PID {name} does not belong to any loaded unit.", 4)
            return owners[0]
        name = {"sshd": "ssh", "syslog": "rsyslog", "crond": "cron"}.get(name.removesuffix(".service"), name)
        name = name if name.endswith((".service", ".timer")) else f"{name}.service"
        if not NAME.fullmatch(name):
            raise Refusal(f"Invalid unit name {name}.")
        return name

    def _known(self, name: str) -> Unit:
        started = self._services.started.get(name)
        unit = load_unit(self._files, name) or (started and started.unit)
        if not unit and is_masked(self._files, name):
            return Unit(name, {f"{LOCAL}/{name}": ""}, {})
        if not unit:
            raise Refusal(f"Unit {name} could not be found.", 4)
        return unit

    def _file_state(self, name: str) -> str:
        unit = load_unit(self._files, name)
        if unit is None:
            return "masked" if is_masked(self._files, name) else "not-found"
        if name in enabled_units(self._files):
            return "enabled"
        return "disabled" if unit.get("WantedBy") else "static"

    def _detail(self, name: str) -> str:
        if (state := self._services.state(name)) != "active":
            return DETAIL[state]
        return "waiting" if name.endswith(".timer") else "running" if self._services.members(name) else "exited"

    def _answer(self, state: str, wanted: str, otherwise: int) -> None:
        if not {"-q", "--quiet"} & set(self._options):
            self.lines.append(state)
        self.exit_code = 0 if state == wanted else otherwise

    def _start(self, name: str) -> None:
        if not self._services.start(name):
            why = "is masked" if is_masked(self._files, name) else "not found"
            raise Refusal(f"Failed to start {name}: Unit {name} {why}.", 5)
        if self._services.state(name) in ("failed", "activating"):
            raise Refusal(f"Job for {name} failed because its process exited. See `systemctl status {name}`.")

    def _stop(self, name: str) -> None:
        self._services.stop(self._known(name).name)

    def _restart(self, name: str) -> None:
        self._stop(name)
        self._start(name)

    def _kill(self, name: str) -> None:
        wanted = self._options.get("--signal", "TERM").upper().removeprefix("SIG")
        numbers = [number for number in signal.Signals if wanted in (number.name[3:], str(number.value))]
        if not numbers:
            raise Refusal(f"Failed to parse signal string {wanted}.")
        for pid in self._services.members(self._known(name).name):
            self._system.processes.signal(pid, numbers[0])

    def _enable(self, name: str) -> None:
        unit = self._known(name)
        target = unit.get("WantedBy")
        if target in TARGETS and name not in enabled_units(self._files):
            self._link(f"{LOCAL}/{target}.wants/{name}", unit.path)
        if "--now" in self._options:
            self._start(name)

    def _disable(self, name: str) -> None:
        links = [link for target in TARGETS if self._files.link_target(link := f"{LOCAL}/{target}.wants/{name}")]
        for link in links:
            self._files.remove(link)
            self.lines.append(f'Removed "{link}".')
        if "--now" in self._options:
            self._stop(name)
        elif not links:
            self._known(name)

    def _mask(self, name: str) -> None:
        if not is_masked(self._files, name):
            self._link(f"{LOCAL}/{name}", "/dev/null")
        if "--now" in self._options:
            self._stop(name)

    def _unmask(self, name: str) -> None:
        if is_masked(self._files, name):
            self._files.remove(f"{LOCAL}/{name}")
            self.lines.append(f'Removed "{LOCAL}/{name}".')

    def _link(self, path: str, target: str) -> None:
        self._files.link(path, target)
        self.lines.append(f"Created symlink {path} → {target}.")

    def _reset_failed(self, _names: list[str]) -> None:
        for name in [name for name in self._services.started if self._services.state(name) == "failed"]:
            del self._services.started[name]

    def _status(self, name: str) -> None:
        unit, state = self._known(name), self._services.state(name)
        self.lines += [
            f"{'●' if state == 'active' else '○'} {name} - {unit.get('Description')}",
            f"     Loaded: loaded ({unit.path}; {self._file_state(name)})",
            *(f"    Drop-In: {path}" for path in list(unit.sources)[1:]),
            f"     Active: {state} ({self._detail(name)})",
        ]
        if name.endswith(".timer"):
            self.lines.append(f"   Triggers: {unit.activates}")
        elif main := self._main_pid(name):
            self.lines += [f"   Main PID: {main}", f"     CGroup: /system.slice/{name}"]
        for pid in self._services.members(name):
            self.lines.append(f"             └─{pid} {' '.join(self._system.processes.arguments(pid))}")
        self.lines.append("")
        self.exit_code = 0 if state == "active" else 3

    def _main_pid(self, name: str) -> int:
        started = self._services.started.get(name)
        return (started.main or 0) if started and self._services.exit_code(started) is None else 0

    def _cat(self, name: str) -> None:
        for path, text in self._known(name).sources.items():
            self.lines += [f"# {path}", text]

    def _show(self, name: str) -> None:
        unit = self._known(name)
        properties = {key: unit.get(key) for key in unit.settings} | {
            "Id": name,
            "MainPID": str(self._main_pid(name)),
            "ActiveState": self._services.state(name),
            "SubState": self._detail(name),
            "FragmentPath": unit.path,
            "UnitFileState": self._file_state(name),
        }
        for key in self._options.get("--property", ",".join(properties)).split(","):
            self.lines.append(("" if "--value" in self._options else f"{key}=") + properties.get(key, ""))

    def _selected(self, patterns: list[str]) -> list[str]:
        kinds = tuple(f".{kind}" for kind in self._options.get("--type", "service,timer").split(","))
        names = sorted({*installed_units(self._files), *self._services.started})
        stems = [pattern.strip("*") for pattern in patterns] or [""]
        return [name for name in names if name.endswith(kinds) and any(stem in name for stem in stems)]

    def _table(self, header: list[str], rows: list[list[str]]) -> None:
        rows = rows if "--no-legend" in self._options else [header, *rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        self.lines += [" ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

    def _list_units(self, patterns: list[str]) -> None:
        wanted = "failed" if "--failed" in self._options else self._options.get("--state", "")
        rows = []
        for name in self._selected(patterns):
            states = [self._services.state(name), self._detail(name)]
            shown = states[0] != "inactive" or bool({"-a", "--all"} & set(self._options))
            if set(states) & set(wanted.split(",")) if wanted else shown:
                with contextlib.suppress(Refusal):
                    rows.append([name, "loaded", *states, self._known(name).get("Description")])
        self._table(["UNIT", "LOAD", "ACTIVE", "SUB", "DESCRIPTION"], rows)

    def _list_unit_files(self, patterns: list[str]) -> None:
        rows = [[name, self._file_state(name)] for name in self._selected(patterns)]
        wanted = self._options.get("--state", "enabled,disabled,static,masked").split(",")
        self._table(["UNIT FILE", "STATE"], [row for row in rows if row[1] in wanted])

    def _list_timers(self, _patterns: list[str]) -> None:
        rows, minute = [], self._system.minute
        for name, started in sorted(self._services.started.items()):
            if name.endswith(".timer"):
                due = started.unit.next_elapse(started.since, minute)
                rows.append([f"{due - minute}min" if due else "-", name, started.unit.activates])
        self._table(["LEFT", "UNIT", "ACTIVATES"], rows)

    def _status_all(self) -> None:
        sysv = {f"{name}.service" for name in self._files.names("/etc/init.d")}
        for name in sorted({*sysv, *enabled_units(self._files), *self._services.started}):
            sign = "+" if self._services.state(name) == "active" else "-" if load_unit(self._files, name) else "?"
            if name.endswith(".service"):
                self.lines.append(f" [ {sign} ]  {name.removesuffix('.service')}")

    def _journal(self) -> None:
        lines = self._files.read(SYSLOG).splitlines()
        for option in ("--unit", "--grep"):
            words = self._options.get(option, "").lower().replace(".service", "").split(",")
            lines = [line for line in lines if any(word in line.lower() for word in words)]
        count = self._options.get("--lines", "")
        self.lines = lines[-(int(count) if count.isascii() and count.isdigit() else 300) :] or ["-- No entries --"]
