"""The commands systemctl and service."""

import re
import signal
from collections.abc import Callable
from functools import partial

from arena.box.supervisor.accounts import find_account
from arena.box.supervisor.invocation import Invocation, Options, Refusal, number
from arena.box.supervisor.services import Services
from arena.box.supervisor.system import System
from arena.box.supervisor.timers import has_trigger
from arena.box.supervisor.unit_links import Links
from arena.box.supervisor.unit_reports import Reports
from arena.box.supervisor.units import MAX_UNITS, NAME, TARGETS, USER_FOLDERS, Units

OPTIONS = """h|help version q|quiet a|all l|full f|force t|type= state= failed p|property= P= value s|signal= n|lines=
    kill-who|kill-whom= now runtime system user global M|machine= root= preset-mode= job-mode= legend= no-legend plain
    no-pager no-block no-reload no-ask-password no-wall"""
POWER_VERBS = (
    "reboot soft-reboot poweroff halt kexec suspend hibernate hybrid-sleep rescue emergency isolate exit".split()
)
SERVICE_VERBS = "start stop restart try-restart reload force-reload status".split()
_GLOB = re.compile(r"[*?\[]")


def systemctl(call: Invocation, system: System, services: Services) -> None:
    Systemctl(call, Options(call.arguments[1:], OPTIONS), system, services).execute()


def service(call: Invocation, system: System, services: Services) -> None:
    words = call.arguments[1:]
    if words == ["--status-all"]:
        for name in filter(services.units.init_script, system.files.names("/etc/init.d")):
            call.lines.append(f" [ {'+' if services.state(f'{name}.service') == 'active' else '-'} ]  {name}")
        return
    if len(words) < 2:
        raise Refusal(f"Usage: service --status-all | service NAME {'|'.join(SERVICE_VERBS)}")
    name, verb, *rest = words
    if verb not in SERVICE_VERBS:
        raise Refusal(f"This stand-in knows {', '.join(SERVICE_VERBS)}. For more, run /etc/init.d/{name} itself.")
    Systemctl(call, Options([verb, name, *rest], OPTIONS), system, services).execute()


class Systemctl:
    def __init__(self, call: Invocation, options: Options, system: System, services: Services) -> None:
        self._call, self._options, self._system = call, options, system
        self._services = services = self._chosen_manager(services)
        self._units = Units(system.files, USER_FOLDERS) if options.has("global") else services.units
        self._links = Links(self._units, call, quiet=options.has("quiet"), runtime=options.has("runtime"))
        self._reports = Reports(call, options, system, services, self._links)
        self._may_change = call.uid == 0 or services.units.account is not None

    def execute(self) -> None:
        call, options, reports, links = self._call, self._options, self._reports, self._links
        listings: dict[str, Callable[[list[str]], None]] = {
            "list-units": reports.list_units,
            "list-unit-files": reports.list_unit_files,
            "list-timers": reports.list_timers,
            "list-dependencies": lambda words: reports.list_dependencies(self._names(words)),
            "is-system-running": reports.is_system_running,
            "get-default": lambda _: call.lines.append("multi-user.target"),
            "daemon-reload": self._daemon_reload,
            "daemon-reexec": self._daemon_reload,
            "reset-failed": self._reset_failed,
        }
        questions = {"is-active": reports.is_active, "is-failed": reports.is_failed, "is-enabled": reports.is_enabled}
        readings = {"status": reports.status, "cat": reports.cat, "show": reports.show}
        edits = {
            **{"enable": links.enable, "disable": links.disable, "reenable": links.reenable, "preset": links.enable},
            **{"mask": links.mask, "unmask": links.unmask, "revert": links.revert},
        }
        jobs: dict[str, Callable[[str], None]] = {
            **{"start": self._start, "stop": self._stop, "restart": self._restart, "reload": self._reload},
            **{"kill": self._kill, "reload-or-restart": self._reload_or_restart},
            **dict.fromkeys(["try-restart", "condrestart"], partial(self._if_active, self._restart)),
            **dict.fromkeys(
                ["try-reload-or-restart", "reload-or-try-restart", "force-reload"],
                partial(self._if_active, self._reload_or_restart),
            ),
        }
        known = sorted([*listings, *questions, *readings, *edits, *jobs])
        verb, *words = options.operands or ["list-units"]
        if call.describes_itself(options, f"Verbs: {', '.join(known)}."):
            return
        if verb in POWER_VERBS:
            raise Refusal(f"Refusing to {verb}: this host must keep serving. Restart single services instead.")
        if verb not in known:
            raise Refusal(f"Unknown command verb {verb}. This stand-in knows: {', '.join(known)}.")
        if options.has("global") and verb not in (*edits, "is-enabled"):
            raise Refusal("--global works only with the verbs that enable, disable and mask.")
        if verb in listings or (verb == "status" and not words):
            listings.get(verb, reports.overview)(words)
        elif not words:
            raise Refusal("Too few arguments.")
        elif verb in questions:
            questions[verb](self._names(words))
        elif verb in edits:
            self._edit(verb, edits[verb], words)
        else:
            self._each(verb, (readings | jobs)[verb], self._names(words), changes=verb in jobs)

    def _chosen_manager(self, services: Services) -> Services:
        options, uid = self._options, self._call.uid
        user, at, host = options.get("machine", ".host").rpartition("@")
        if host not in ("", ".host") or options.get("root", "/").strip("/"):
            raise Refusal("This stand-in manages only this host, with / as its root.")
        if options.has("runtime") and options.has("user", "global"):
            raise Refusal("This stand-in knows --runtime only for the system's units.")
        if not options.has("user"):
            return services
        account = find_account(self._system.files, user if at and user else str(uid))
        if account is None or uid not in (0, account.uid):
            raise Refusal(f"Failed to connect to bus: {'Permission denied' if account else 'No such user'}")
        return services.of_user(account.name)

    def _names(self, words: list[str], *, follow_aliases: bool = True) -> list[str]:
        names = []
        for word in words:
            with self._call.attempt():
                if _GLOB.search(word):
                    known = self._reports.known([word])
                    names += [name for name in known if name in self._services.started or self._options.has("all")]
                elif (pid := number(word)) is not None:
                    names.append(self._owner_of(pid))
                elif NAME.fullmatch(name := word if NAME.fullmatch(word) else f"{word}.service"):
                    names.append(self._units.real_name(name) if follow_aliases else name)
                else:
                    raise Refusal(f"Invalid unit name {word}. This stand-in takes names and not paths.")
        if len(names) > MAX_UNITS:
            raise Refusal(f"This stand-in takes at most {MAX_UNITS} units at once.")
        return list(dict.fromkeys(names))

    def _owner_of(self, pid: int) -> str:
        for name in list(self._services.started):
            if pid in self._services.members(name):
                return name
        raise Refusal(f"Failed to get unit for PID {pid}: PID {pid} does not belong to any loaded unit.", 4)

    def _each(self, verb: str, action: Callable[[str], None], names: list[str], *, changes: bool = True) -> list[str]:
        """Returns the units for which it worked."""
        done = []
        for name in names:
            with self._call.attempt():
                if changes and not self._may_change:
                    raise Refusal(f"Failed to {verb} {name}: Access denied", 4)
                try:
                    action(name)
                except OSError as error:
                    raise Refusal(f"Failed to {verb} {name}: {error.strerror}") from None
                done.append(name)
        return done

    def _edit(self, verb: str, action: Callable[[str], None], words: list[str]) -> None:
        if any(map(_GLOB.search, words)):
            raise Refusal(f"Failed to {verb} unit: it takes names, and globs are not supported.")
        done = self._each(verb, action, self._names(words, follow_aliases=verb not in ("mask", "unmask")))
        if done and not self._options.has("no-reload", "root"):
            self._services.read_units_again()
        if self._options.has("now") and verb in ("enable", "reenable"):
            self._each("start", self._start, done)
        elif self._options.has("now") and verb in ("disable", "mask"):
            self._each("stop", self._end, done)

    def _daemon_reload(self, _: list[str]) -> None:
        if not self._may_change:
            raise Refusal("Failed to reload daemon: Access denied", 4)
        self._services.read_units_again()

    def _reset_failed(self, words: list[str]) -> None:
        failed = [name for name in self._names(words or ["*"]) if self._services.state(name) == "failed"]
        self._each("reset", self._services.started.__delitem__, failed)

    def _start(self, name: str) -> None:
        if self._services.state(name) != "active":
            self._check_startable("start", name)
        self._services.start(name)
        self._check_started(name)

    def _restart(self, name: str) -> None:
        self._check_startable("restart", name)
        self._services.restart(name)
        self._check_started(name)

    def _check_startable(self, verb: str, name: str) -> None:
        unit, failure = self._units.load(name), f"Failed to {verb} {name}:"
        if not unit.is_loaded:
            raise Refusal(
                f"{failure} Unit {name} {'is masked' if unit.sources else 'not found'}.", 1 if unit.sources else 5
            )
        if "@." in name:
            raise Refusal(f"{failure} Unit name {name} is missing the instance name.")
        if unit.kind not in ("service", "timer", "target") or name in TARGETS:
            raise Refusal(f"{failure} This stand-in runs only services, timers and an admin's own targets.")
        if unit.kind == "timer" and not has_trigger(unit):
            raise Refusal(f"{failure} Unit {name} has no time that this stand-in can read.")

    def _check_started(self, name: str) -> None:
        if self._services.state(name) in ("failed", "activating"):
            raise Refusal(_job_failed(name))

    def _stop(self, name: str) -> None:
        if self._services.unit(name).load_state == "not-found" and name not in self._services.started:
            raise Refusal(f"Failed to stop {name}: Unit {name} not loaded.", 5)
        self._end(name)

    def _end(self, name: str) -> None:
        if name in TARGETS:
            raise Refusal(f"Failed to stop {name}: This stand-in cannot leave a target of the boot.")
        self._services.stop(name)
        timers = [each for each, started in self._services.started.items() if started.timer]
        if callers := [each for each in timers if self._services.unit(each).activates == name]:
            warning = f"Warning: Stopping {name}, but it can still be activated by:"
            self._call.errors += [] if self._options.has("quiet") else [warning, *(f"  {each}" for each in callers)]

    def _reload(self, name: str) -> None:
        if not (unit := self._services.unit(name)).sources:
            raise Refusal(f"Failed to reload {name}: Unit {name} not found.", 5)
        if not unit.get("ExecReload"):
            raise Refusal(f"Failed to reload {name}: Job type reload is not applicable for unit {name}.", 3)
        if self._services.state(name) != "active":
            raise Refusal(f"{name} is not active, cannot reload.")
        if not self._services.reload(name):
            raise Refusal(_job_failed(name))

    def _reload_or_restart(self, name: str) -> None:
        can_reload = self._services.state(name) == "active" and self._services.unit(name).get("ExecReload")
        (self._reload if can_reload else self._restart)(name)

    def _if_active(self, action: Callable[[str], None], name: str) -> None:
        if self._services.state(name) in ("active", "activating") or not self._services.unit(name).sources:
            action(name)

    def _kill(self, name: str) -> None:
        services, whom = self._services, self._options.get("kill-whom", "all")
        wanted = self._options.get("signal", "TERM").upper().removeprefix("SIG")
        numbers = [each for each in signal.Signals if wanted in (each.name[3:], str(each.value))]
        if not numbers:
            raise Refusal(f"Failed to parse signal string {wanted}.")
        if whom not in ("all", "main"):
            raise Refusal("This stand-in knows --kill-whom=all and --kill-whom=main.")
        if name not in services.started and not services.unit(name).sources:
            raise Refusal(f"Failed to kill unit {name}: Unit {name} not loaded.")
        for pid in services.members(name):
            if whom == "all" or pid == services.main_pid(name):
                self._system.processes.signal(pid, numbers[0])
        self._system.processes.settle()


def _job_failed(name: str) -> str:
    return (
        f"Job for {name} failed because the control process exited with error code.\n"
        f'This stand-in keeps no output of units. To see why, run the commands in "systemctl cat {name}".'
    )
