"""Unit files, read as systemd would read them."""

import posixpath
import re
import shlex
import stat
from dataclasses import dataclass
from typing import NamedTuple

from arena.box.supervisor.accounts import ROOT, Account, read_accounts
from arena.box.supervisor.files import Files

GENERATED = "/run/systemd/generator"
SYSTEM_FOLDERS = (
    *("/etc/systemd/system", "/run/systemd/system", GENERATED),
    *("/usr/local/lib/systemd/system", "/lib/systemd/system"),
)
USER_FOLDERS = ("/etc/systemd/user", "/usr/local/lib/systemd/user", "/usr/lib/systemd/user")
# The image has no files for these. Each is reached at every boot.
TARGETS = {
    "basic.target": "Basic System",
    "default.target": "Default",
    "getty.target": "Login Prompts",
    "graphical.target": "Graphical Interface",
    "local-fs.target": "Local File Systems",
    "multi-user.target": "Multi-User System",
    "network-online.target": "Network is Online",
    "network-pre.target": "Preparation for Network",
    "network.target": "Network",
    "paths.target": "Path Units",
    "remote-fs.target": "Remote File Systems",
    "sockets.target": "Socket Units",
    "sysinit.target": "System Initialization",
    "timers.target": "Timer Units",
}
KINDS = "service timer target socket path mount automount swap slice scope device".split()
NAME = re.compile(rf"[\w@.:\\-]{{1,100}}\.({'|'.join(KINDS)})", re.ASCII)
USER_MANAGER = re.compile(r"user@([0-9]{1,5})\.service")
MAX_SETTINGS = 200
MAX_UNITS = 200  # That one start or boot pulls in.
_ALIASES = {"sshd.service": "ssh.service", "syslog.service": "rsyslog.service"}  # The image lacks their links.
_SETTING = re.compile(r"^[ \t]*(\w+)[ \t]*=(.*)$", re.MULTILINE)
_VARIABLE = re.compile(r"\$\$|\$\{(\w+)\}")
_WORD_VARIABLE = re.compile(r"\$\w+")
_INSTANCE = re.compile(r"@.*\.")
_SPECIFIER = re.compile(r"%(.)")
_INIT_SCRIPT_UNIT = """[Unit]
SourcePath={0}
Description=LSB: {1}

[Service]
Type=forking
KillMode=process
RemainAfterExit=yes
ExecStart={0} start
ExecStop={0} stop
"""


class Command(NamedTuple):
    words: list[str]
    may_fail: bool
    as_root: bool


@dataclass(frozen=True)
class Unit:
    name: str
    sources: dict[str, str]  # Path and text: the unit file, then its drop-ins.
    settings: dict[str, list[str]]
    load_state: str = "loaded"  # Or "masked", or "not-found".

    @property
    def path(self) -> str:
        return next(iter(self.sources), "")

    @property
    def kind(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_loaded(self) -> bool:
        return self.load_state == "loaded"

    @property
    def description(self) -> str:
        return self.get("Description", self.name)

    @property
    def title(self) -> str:
        return f"{self.name} - {self.description}" if self.get("Description") else self.name

    @property
    def activates(self) -> str:
        return self.get("Unit", self.name.removesuffix(".timer") + ".service")

    def get(self, key: str, default: str = "") -> str:
        return (self.settings.get(key) or [default])[-1]

    def is_set(self, key: str) -> bool:
        return self.get(key).lower() in ("yes", "true", "on", "1")

    def names(self, *keys: str) -> list[str]:
        """The units that these settings list."""
        listed = (name for key in keys for line in self.settings.get(key, []) for name in line.split())
        return list(dict.fromkeys(filter(NAME.fullmatch, listed)))

    def commands(self, key: str, environment: dict[str, str]) -> list[Command]:
        commands = []
        for line in self.settings.get(key, []):
            bare = line.lstrip("-+!@:")
            marks, words = line.removesuffix(bare), _words(bare)
            if "@" in marks:
                del words[1:2]  # Init cannot give a program another name.
            if ":" not in marks:
                words = [part for word in words for part in _expanded(word, environment)]
            if words:
                commands.append(Command(words, "-" in marks, "+" in marks or "!" in marks))
        return commands

    def environment(self, files: Files) -> dict[str, str]:
        lines = list(self.settings.get("Environment", []))
        for path in self.settings.get("EnvironmentFile", [])[:10]:
            lines += [line for line in files.read(path.lstrip("-")).split("\n")[:200] if not line.startswith("#")]
        pairs = (word.partition("=") for line in lines for word in _words(line))
        return {name: value for name, equals, value in pairs if equals}


class Units:
    """The unit files of one manager: the system's, or that of `account`. The first folder is the admin's own."""

    def __init__(self, files: Files, folders: tuple[str, ...] = SYSTEM_FOLDERS, account: Account | None = None) -> None:
        self.files, self.folders, self.account = files, folders, account
        self.is_system = folders == SYSTEM_FOLDERS

    @classmethod
    def of_user(cls, files: Files, account: Account) -> "Units":
        own, shared = (posixpath.join("/", account.home, each, "systemd/user") for each in (".config", ".local/share"))
        return cls(files, (own, USER_FOLDERS[0], shared, *USER_FOLDERS[1:]), account)

    def real_name(self, name: str) -> str:
        """An alias is a link to a unit of another name."""
        path = self.file_of(name)
        if not path:
            return _ALIASES.get(name, name) if self.is_system else name
        folder, target = posixpath.split(self.files.link_target(path))
        is_ours = folder in ("", *self.folders) or folder.removeprefix("/usr") in self.folders
        return target if is_ours and NAME.fullmatch(target) and "@." not in target else name

    def file_of(self, name: str) -> str:
        paths = (f"{folder}/{name}" for folder in self.folders)
        return next((path for path in paths if self._is_null(path) or stat.S_ISREG(self.files.mode(path))), "")

    def load(self, name: str) -> Unit:
        files = self.files
        if not NAME.fullmatch(name):
            return Unit(name, {}, {}, "not-found")
        names = list(dict.fromkeys([name, _INSTANCE.sub("@.", name)]))  # An instance has its template's files.
        if path := next(filter(None, map(self.file_of, names)), ""):
            if self._is_null(path) or not (text := files.read(path)):
                return Unit(name, {path: ""}, {}, "masked")
        else:
            path, text = self._built_in(name)
        if not text:
            return Unit(name, {}, {}, "not-found")
        stems = [name.rpartition(".")[2], *reversed(names)]
        folders = [f"{folder}/{stem}.d" for folder in reversed(self.folders) for stem in stems]
        found = {file: f"{each}/{file}" for each in folders for file in files.names(each) if file.endswith(".conf")}
        sources = {path: text} | {found[file]: files.read(found[file]) for file in files.at_most(10, sorted(found))}
        specifiers = self._specifiers(name)
        settings: dict[str, list[str]] = {}
        lines = "\n".join(sources.values()).replace("\\\n", " ")
        for key, written in files.at_most(MAX_SETTINGS, _SETTING.findall(lines)):
            value = _SPECIFIER.sub(lambda mark: specifiers.get(mark[1], mark[0]), written[:8192]).strip()
            # An empty value clears the list, which is how a drop-in replaces a command.
            settings[key] = [*settings.get(key, []), value] if value else []
        return Unit(name, sources, settings)

    def installed(self) -> list[str]:
        scripts = self.files.names("/etc/init.d") if self.is_system else []
        names = {name for folder in self.folders for name in self.files.names(folder)}
        names |= {f"{name}.service" for name in scripts if not name.endswith(".sh") and self.init_script(name)}
        return sorted(filter(NAME.fullmatch, names))

    def init_script(self, name: str) -> str:
        path = f"/etc/init.d/{name.removesuffix('.service')}"
        mode = self.files.mode(path) if self.is_system else 0
        return path if stat.S_ISREG(mode) and mode & 0o100 else ""

    def wanted_by(self, unit: Unit) -> list[str]:
        folders = [f"{folder}/{unit.name}.{kind}" for folder in self.folders for kind in ("wants", "requires")]
        linked = [name for folder in folders for name in self.files.names(folder) if NAME.fullmatch(name)]
        names = sorted({*unit.names("Wants", "Requires", "BindsTo"), *linked})
        return [self.real_name(name) for name in self.files.at_most(MAX_UNITS, names)]

    def pulled_in(self, first: list[Unit]) -> list[Unit]:
        """These units and all that they want, in the order in which to start them."""
        found, pending = {unit.name: unit for unit in first}, list(first)
        while pending and len(found) <= len(first) + MAX_UNITS:
            for name in self.wanted_by(pending.pop(0)):
                if name not in found and name not in TARGETS and (unit := self.load(name)).is_loaded:
                    found[name] = unit
                    pending.append(unit)
        units = self.files.at_most(len(first) + MAX_UNITS, list(found.values()))
        earlier = {unit.name: set(unit.names("After")) for unit in units}
        for unit in units:
            for later in earlier.keys() & unit.names("Before"):
                earlier[later].add(unit.name)
        # The logger goes first, so that it hears the rest. In a cycle, any unit may go next.
        waiting, ordered = sorted(earlier, key=lambda name: (name != "rsyslog.service", name)), []
        while waiting:
            name = next((name for name in waiting if earlier[name].isdisjoint(waiting)), waiting[0])
            waiting.remove(name)
            ordered.append(found[name])
        return ordered

    def managed_account(self, name: str) -> Account | None:
        """Whose units `user@UID.service` runs."""
        if not (self.is_system and (found := USER_MANAGER.fullmatch(name))):
            return None
        return next((each for each in read_accounts(self.files).values() if each.uid == int(found[1])), None)

    def _is_null(self, path: str) -> bool:
        return self.files.link_target(path) == "/dev/null"

    def _built_in(self, name: str) -> tuple[str, str]:
        """The path and text of a unit that systemd itself would supply."""
        if name in TARGETS:
            return f"{self.folders[-1]}/{name}", f"[Unit]\nDescription={TARGETS[name]}\n"
        if account := self.managed_account(name):
            text = f"[Unit]\nDescription=User Manager for UID {account.uid}\n\n[Service]\nRemainAfterExit=yes\n"
            return f"{self.folders[-1]}/user@.service", text
        if name.endswith(".service") and (script := self.init_script(name)):
            header = re.search(r"^# Short-Description:[ \t]*(.+)", self.files.read(script), re.MULTILINE)
            return f"{GENERATED}.late/{name}", _INIT_SCRIPT_UNIT.format(script, header[1] if header else name)
        return "", ""

    def _specifiers(self, name: str) -> dict[str, str]:
        account, stem = self.account or ROOT, name.rpartition(".")[0]
        prefix, _, instance = stem.partition("@")
        return {
            **{"%": "%", "n": name, "N": stem, "p": prefix, "i": instance, "I": instance.replace("-", "/")},
            **{"h": account.home[:200], "u": account.name[:200], "U": str(account.uid)},
            "t": f"/run/user/{account.uid}" if self.account else "/run",
        }


def _expanded(word: str, environment: dict[str, str]) -> list[str]:
    """`$NAME` counts only as a word of its own, so that a script after `sh -c` keeps its variables."""
    if _WORD_VARIABLE.fullmatch(word):
        return environment.get(word[1:], "").split()
    return [_VARIABLE.sub(lambda found: environment.get(found[1], "") if found[1] else "$", word)]


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line[:8192])
    except ValueError:
        return []
