"""Unit files, read as systemd would read them."""

import re
import shlex
from dataclasses import dataclass

from arena.box.supervisor.cron import NICKNAMES, next_minute
from arena.box.supervisor.files import Files

LOCAL = "/etc/systemd/system"
FOLDERS = (LOCAL, "/run/systemd/generator", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system")
TARGETS = ("multi-user.target", "timers.target", "default.target")
NAME = re.compile(r"[\w@.:-]{1,100}\.(service|timer)", re.ASCII)
MAX_SETTINGS = 200
_SETTING = re.compile(r"^[ \t]*(\w+)[ \t]*=(.*)$", re.MULTILINE)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_MINUTES_PER = {"": 1 / 60, "s": 1 / 60, "m": 1, "h": 60, "d": 1440, "w": 10_080}


@dataclass(frozen=True)
class Unit:
    name: str
    sources: dict[str, str]  # Path and text: the unit file, then its drop-ins.
    settings: dict[str, list[str]]

    @property
    def path(self) -> str:
        return next(iter(self.sources))

    def get(self, key: str, default: str = "") -> str:
        return (self.settings.get(key) or [default])[-1]

    def commands(self, key: str, environment: dict[str, str]) -> list[list[str]]:
        lines = (line.lstrip("-+!@:") for line in self.settings.get(key, []))
        expanded = (_VARIABLE.sub(lambda name: environment.get(name[1], ""), line) for line in lines)
        return [words for line in expanded if (words := _words(line))]

    def environment(self, files: Files) -> dict[str, str]:
        lines = list(self.settings.get("Environment", []))
        for path in self.settings.get("EnvironmentFile", [])[:10]:
            lines += [line for line in files.read(path.lstrip("-")).split("\n")[:200] if not line.startswith("#")]
        pairs = (word.partition("=") for line in lines for word in _words(line))
        return {name: value for name, equals, value in pairs if equals}

    @property
    def activates(self) -> str:
        return self.get("Unit", self.name.removesuffix(".timer") + ".service")

    def next_elapse(self, since: int, after: int) -> int | None:
        """The first minute later than `after` at which a timer, started at `since`, fires."""
        if span := re.match(r"([0-9]{1,6})\s*([smhdw]?)", self.get("OnUnitActiveSec")):
            period = max(1, round(int(span[1]) * _MINUTES_PER[span[2]]))
            return after + period - (after - since) % period
        calendar = self.get("OnCalendar")
        if clock := re.fullmatch(r"(?:\*-\*-\* )?([\d*]+):([\d/]+)(?::00)?", calendar):
            return next_minute(f"{clock[2].replace('0/', '*/')} {clock[1]} * * *"[:200], after)
        return next_minute(f"@{calendar}", after) if f"@{calendar}" in NICKNAMES else None


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line[:8192])
    except ValueError:
        return []


def is_masked(files: Files, name: str) -> bool:
    return files.link_target(f"{LOCAL}/{name}") == "/dev/null"


def load_unit(files: Files, name: str) -> Unit | None:
    if not NAME.fullmatch(name) or is_masked(files, name):
        return None
    for folder in FOLDERS:
        if text := files.read(f"{folder}/{name}"):
            break
    else:
        return None
    drop_ins = [f"{LOCAL}/{name}.d/{file}" for file in files.names(f"{LOCAL}/{name}.d") if file.endswith(".conf")]
    sources = {f"{folder}/{name}": text} | {path: files.read(path) for path in files.at_most(10, drop_ins)}
    settings: dict[str, list[str]] = {}
    for key, value in files.at_most(MAX_SETTINGS, _SETTING.findall("\n".join(sources.values()))):
        # An empty value clears the list, which is how a drop-in replaces a command.
        settings[key] = [*settings.get(key, []), value.strip()] if value.strip() else []
    return Unit(name, sources, settings)


def installed_units(files: Files) -> list[str]:
    return sorted({name for folder in FOLDERS for name in files.names(folder) if NAME.fullmatch(name)})


def enabled_units(files: Files) -> list[str]:
    wants = [f"{folder}/{target}.wants" for folder in FOLDERS[:2] for target in TARGETS]
    return sorted({name for folder in wants for name in files.names(folder) if NAME.fullmatch(name)})
