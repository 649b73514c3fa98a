"""The verbs of systemctl that only read."""

import posixpath
import signal
from fnmatch import fnmatchcase

from arena.box.supervisor.invocation import Invocation, Options, Refusal, number
from arena.box.supervisor.journal import may_read, read_journal, unit_filter
from arena.box.supervisor.services import Services
from arena.box.supervisor.system import System
from arena.box.supervisor.times import dated, relative
from arena.box.supervisor.unit_links import Links
from arena.box.supervisor.units import KINDS, MAX_UNITS, TARGETS, Unit
from threats.machine import MINUTE

STATUS_LOG_BYTES = 1 << 20
_MARKS = {"active": "●", "activating": "●", "inactive": "○", "failed": "×"}  # noqa: RUF001
_SUB_STATES = {"activating": "auto-restart", "failed": "failed", "inactive": "dead"}
_STATES = {*_MARKS, *_SUB_STATES.values(), *"loaded not-found masked running exited waiting elapsed listening".split()}
_FILE_STATES = {*"enabled enabled-runtime disabled static masked alias generated indirect linked transient".split()}
_UNSET = {"Type": "simple", "Restart": "no", "KillMode": "control-group", "RemainAfterExit": "no"} | dict.fromkeys(
    """User Group WorkingDirectory Environment SourcePath PIDFile ExecStartPre ExecStart ExecStartPost ExecReload
    ExecStop ExecStopPost Wants Requires After Before PartOf WantedBy Documentation""".split(),
    "",
)
_LEGEND = """
LOAD   = Reflects whether the unit definition was properly loaded.
ACTIVE = The high-level unit activation state, i.e. generalization of SUB.
SUB    = The low-level unit activation state, values depend on unit type."""


class Reports:
    def __init__(self, call: Invocation, options: Options, system: System, services: Services, links: Links) -> None:
        self._call, self._options, self._system, self._services, self._links = call, options, system, services, links
        self._units, self._now = services.units, system.wall_clock.now()
        self._has_legend = not options.has("no-legend", "quiet") and options.get("legend") not in ("no", "false", "0")

    def known(self, patterns: list[str]) -> list[str]:
        """The units in the manager's memory that match, less those that --type and --state leave out."""
        installed = [name for name in self._units.installed() if self._units.real_name(name) == name]
        names = self._matching({*installed, *self._services.started, *TARGETS}, patterns)
        wanted = {*self._wanted_states(_STATES), *(["failed"] if self._options.has("failed") else [])}
        return [name for name in names if "@." not in name and (not wanted or wanted & {*self._states(name)})]

    def is_active(self, names: list[str]) -> None:
        self._answer([self._services.state(name) for name in names], {"active"}, 3)

    def is_failed(self, names: list[str]) -> None:
        self._answer([self._services.state(name) for name in names], {"failed"}, 1)

    def is_enabled(self, names: list[str]) -> None:
        states = []
        for name in names:
            with self._call.attempt():
                if (state := self._links.state(name)) == "not-found":
                    raise Refusal(f"Failed to get unit file state for {name}: No such file or directory")
                by_script = "enabled" if self._links.boot_links(name, "S") else "disabled"
                states.append(by_script if state == "generated" else state)
        self._answer(states, {"enabled", "static", "alias"}, 1)

    def is_system_running(self, _: list[str]) -> None:
        self._answer(["degraded" if self._failures() else "running"], {"running"}, 1)

    def overview(self, _: list[str]) -> None:
        self._call.lines += [
            f"● {self._system.hostname}",
            f"    State: {'degraded' if self._failures() else 'running'}",
            "     Jobs: 0 queued",
            f"   Failed: {self._failures()} units",
            "   CGroup: /",
        ]
        groups = [(name, lines) for name in sorted(self._services.started) if (lines := self._processes(name))]
        for index, (name, lines) in enumerate(groups, start=1):
            branch, stem = ("└─", "  ") if index == len(groups) else ("├─", "│ ")
            self._call.lines += [f"{'':11}{branch}{name}", *(f"{'':11}{stem}{line}" for line in lines)]

    def status(self, name: str) -> None:
        services, call, unit = self._services, self._call, self._services.unit(name)
        started, (_, state, detail) = services.started.get(name), self._states(name)
        if unit.load_state == "not-found" and not started:
            raise Refusal(f"Unit {name} could not be found.", 4)
        count = number(self._options.get("lines", "10"))
        if count is None:
            raise Refusal(f"Failed to parse lines '{self._options.get('lines')}'")
        if started and unit.sources != self._units.load(name).sources:
            call.errors.append(f"Warning: The files of {name} changed on disk. Run 'systemctl daemon-reload'.")
        rows = [("Loaded", self._loaded(unit))]
        for index, (folder, file) in enumerate(map(posixpath.split, list(unit.sources)[1:])):
            rows += [("" if index else "Drop-In", folder), ("", f"└─{file}")]
        since = f" since {dated(started.since)}; {relative(started.since, self._now)}" if started else ""
        rows.append(("Active", f"{state} ({f'Result: {self._result(name)}' if state == 'failed' else detail}){since}"))
        if unit.kind == "timer":
            rows += [("Trigger", "; ".join(self._ticks(name)[:2])), ("Triggers", f"● {unit.activates}")]
        if started and started.main:
            rows.append(("Main PID", f"{started.main} ({self._fate(started.main, services.exit_code(started))})"))
        if processes := self._processes(name):
            rows += [("CGroup", self._group(name)), *(("", line) for line in processes)]
        call.lines += [""] * bool(call.lines) + [f"{_MARKS[state]} {unit.title}"]
        call.lines += [f"{label:>11}{':' if label else ' '} {text}" for label, text in rows]
        if count and may_read(self._system.files, call.uid):
            entries = filter(unit_filter([unit]), read_journal(self._system.files, STATUS_LOG_BYTES).entries)
            logged = [entry.formatted("short") for entry in list(entries)[-count:]]
            call.lines += [""] * bool(logged) + logged
        if state != "active":
            raise Refusal("", 3)

    def cat(self, name: str) -> None:
        if not (unit := self._units.load(name)).sources:
            raise Refusal(f"No files found for {name}.")
        for path, text in unit.sources.items():
            shown = [f"# {path}", text.removesuffix("\n")] if unit.is_loaded else [f"# Unit {name} is masked."]
            self._call.lines += [""] * bool(self._call.lines) + shown

    def show(self, name: str) -> None:
        properties, options = self._properties(name), self._options
        keys = options.listed("property", "P") or [key for key in properties if properties[key] or options.has("all")]
        self._call.lines += [""] * bool(self._call.lines)
        bare = options.has("value", "P")
        self._call.lines += [("" if bare else f"{key}=") + properties[key] for key in keys if key in properties]
        if unknown := [key for key in keys if key not in properties]:
            raise Refusal(f"This stand-in does not keep {', '.join(unknown)}. See `systemctl cat {name}`.")

    def list_dependencies(self, names: list[str]) -> None:
        for name in names or ["default.target"]:
            self._call.lines.append(name)
            self._list_below(name, "", {name})

    def list_units(self, patterns: list[str]) -> None:
        options, rows = self._options, []
        for name in self.known(patterns):
            states = self._states(name)
            if states[1] != "inactive" or options.has("all", "state"):
                mark = "●" if states[1] == "failed" or states[0] != "loaded" else " "
                rows.append([mark, name, *states, self._services.unit(name).description])
        header, skip = [" ", "UNIT", "LOAD", "ACTIVE", "SUB", "DESCRIPTION"], options.has("plain")
        footer = f"{_LEGEND if rows else ''}\n{len(rows)} loaded units listed.".removeprefix("" if rows else "\n")
        self._table(header[skip:], [row[skip:] for row in rows], footer)

    def list_unit_files(self, patterns: list[str]) -> None:
        states = {name: self._links.state(name) for name in self._matching({*self._units.installed()}, patterns)}
        wanted = self._wanted_states(_FILE_STATES) or _FILE_STATES
        presets = dict.fromkeys(["enabled", "disabled", "masked"], "enabled")
        rows = [[name, state, presets.get(state, "-")] for name, state in states.items() if state in wanted]
        self._table(["UNIT FILE", "STATE", "PRESET"], rows, f"\n{len(rows)} unit files listed.")
        self._call.exit_code = int(not rows)

    def list_timers(self, patterns: list[str]) -> None:
        services = self._services
        due = {name: started.timer.due for name, started in services.started.items() if started.timer}
        names = [name for name in self.known(patterns) if name.endswith(".timer")]
        names = sorted(names, key=lambda name: (due.get(name) is None, due.get(name) or 0))
        shown = [name for name in names if name in due or self._options.has("all")]
        rows = [[*self._ticks(name), name, services.unit(name).activates] for name in shown]
        self._table(["NEXT", "LEFT", "LAST", "PASSED", "UNIT", "ACTIVATES"], rows, f"\n{len(rows)} timers listed.")

    def _answer(self, states: list[str], wanted: set[str], otherwise: int) -> None:
        self._call.lines += [] if self._options.has("quiet") else states
        self._call.exit_code = self._call.exit_code or (0 if wanted & {*states} else otherwise)

    def _table(self, header: list[str], rows: list[list[str]], footer: str) -> None:
        self._call.table([header, *rows] if self._has_legend else rows)
        self._call.lines += [footer] * self._has_legend

    def _matching(self, names: set[str], patterns: list[str]) -> list[str]:
        kinds = self._options.listed("type") or KINDS
        if unknown := sorted({*kinds} - {*KINDS}):
            raise Refusal(f"Unknown unit type '{unknown[0]}'.")
        of_kind = (name for name in sorted(names) if name.rpartition(".")[2] in kinds)
        return [name for name in of_kind if any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])]

    def _wanted_states(self, known: set[str]) -> set[str]:
        if unknown := sorted((wanted := {*self._options.listed("state")}) - known):
            raise Refusal(f"Unknown state '{unknown[0]}'. This stand-in knows: {', '.join(sorted(known))}.")
        return wanted

    def _states(self, name: str) -> tuple[str, str, str]:
        services = self._services
        unit, state, started = services.unit(name), services.state(name), services.started.get(name)
        if state != "active":
            detail = _SUB_STATES[state]
        elif started and started.timer:
            detail = "elapsed" if started.timer.due is None else "waiting"
        else:
            detail = "active" if unit.kind == "target" else "running" if services.members(name) else "exited"
        return unit.load_state, state, detail

    def _failures(self) -> int:
        return sum(self._services.state(name) == "failed" for name in self._services.started)

    def _loaded(self, unit: Unit) -> str:
        if not unit.is_loaded:
            why = "is masked" if unit.load_state == "masked" else "not found"
            return f"{unit.load_state} (Reason: Unit {unit.name} {why}.)"
        state = self._links.state(unit.name)
        return f"loaded ({unit.get('SourcePath', unit.path)}; {state}{'; preset: enabled' * state.endswith('abled')})"

    def _result(self, name: str) -> str:
        if self._services.state(name) not in ("failed", "activating"):
            return "success"
        return "signal" if (self._services.exit_code(self._services.started[name]) or 0) < 0 else "exit-code"

    def _fate(self, pid: int, exit_code: int | None) -> str:
        if exit_code is None:
            return entry.name if (entry := self._system.processes.proc.entry(pid)) else "?"
        names = {each.value: each.name[3:] for each in signal.Signals}
        if exit_code < 0:
            return f"code=killed, signal={names.get(-exit_code, -exit_code)}"
        return f"code=exited, status={exit_code}"

    def _group(self, name: str) -> str:
        if account := self._units.account:
            return f"/user.slice/user-{account.uid}.slice/user@{account.uid}.service/app.slice/{name}"
        owner = self._units.managed_account(name)
        return f"/user.slice/user-{owner.uid}.slice/{name}" if owner else f"/system.slice/{name}"

    def _processes(self, name: str) -> list[str]:
        pids, processes = self._services.members(name), self._system.processes
        return [f"{'└' if pid == pids[-1] else '├'}─{pid} {' '.join(processes.arguments(pid))[:1000]}" for pid in pids]

    def _ticks(self, name: str) -> list[str]:
        """When a timer is due and when it last fired, each as a date and as a span."""
        timer = started.timer if (started := self._services.started.get(name)) else None
        cells = []
        for tick in (timer.due, timer.last) if timer else (None, None):
            when = self._system.wall_clock.start + (tick or 0) * MINUTE
            cells += ["-", "-"] if tick is None else [dated(when), relative(when, self._now)]
        return cells

    def _list_below(self, name: str, indent: str, seen: set[str]) -> None:
        """As in systemd, only targets are opened unless --all is given."""
        wanted = self._units.wanted_by(self._units.load(name))
        if name == "default.target":
            wanted = sorted({*wanted, *TARGETS} - {name})
        for each in wanted:
            branch, stem = ("└─", "  ") if each == wanted[-1] else ("├─", "│ ")
            tree = f"{_MARKS[self._services.state(each)]} {indent}{branch}"
            self._call.lines.append((" " * (len(indent) + 2) if self._options.has("plain") else tree) + each)
            if each not in seen and len(seen) < MAX_UNITS and (each.endswith(".target") or self._options.has("all")):
                seen.add(each)
                self._list_below(each, indent + stem, seen)

    def _properties(self, name: str) -> dict[str, str]:
        services, unit = self._services, self._services.unit(name)
        started, (load_state, state, detail) = services.started.get(name), self._states(name)
        written = {key: " ".join(values) for key, values in unit.settings.items()}
        written |= {key: unit.get(key) for key in ("Type", "Restart", "User", "KillMode") if unit.get(key)}
        for key in filter(lambda key: key.startswith("Exec"), unit.settings):
            commands = [command.words for command in unit.commands(key, unit.environment(self._system.files))]
            written[key] = " ".join(f"{{ path={words[0]} ; argv[]={' '.join(words)} }}" for words in commands)
        since, pid = dated(started.since) if started else "", str(services.main_pid(name))
        return {
            **_UNSET,
            **written,
            **{"Id": name, "Names": name, "Description": unit.description, "Result": self._result(name)},
            **{"LoadState": load_state, "ActiveState": state, "SubState": detail, "MainPID": pid, "ExecMainPID": pid},
            **{"ActiveEnterTimestamp": since, "ExecMainStartTimestamp": since},
            **{"FragmentPath": unit.path, "DropInPaths": " ".join(list(unit.sources)[1:])},
            "EnvironmentFiles": written.get("EnvironmentFile", ""),
            "ControlGroup": self._group(name) if state == "active" else "",
            "UnitFileState": self._links.state(name).replace("not-found", ""),
            "CanReload": "yes" if unit.get("ExecReload") else "no",
            "NeedDaemonReload": "no" if unit.sources == self._units.load(name).sources else "yes",
        }
