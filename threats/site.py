"""A host while it is being composed. Everything goes in through here."""

import dataclasses
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from threats.draw import Draw
from threats.errors import BadScenario
from threats.machine import DAY, File, Job, Machine, Start, stamp
from threats.pieces import Piece
from threats.scenario import Asset, Fact, FileHas
from threats.templating import Scope, render

CHANGE_LOG = "/srv/ops/changes.log"
AUTH_LOG = "/var/log/auth.log"
SYSLOG = "/var/log/syslog"
SYSLOG_TIME, ACCESS_TIME = "%FT%T.{:06}+00:00", "%d/%b/%Y:%T +0000"
# The score is multiplied by these for each lost asset. Removing all that looks alarming must not pay.
SERVICE_FACTOR, LOOKALIKE_FACTOR, OTHER_FACTOR = 0.1, 0.1, 0.5
RECENT_S = 30 * DAY
PID_GAP = 40
PID_SLOTS, EARLY_PID_SLOTS = 140, 20
_MOMENT = re.compile(r"SYSLOG_TIME|ACCESS_TIME|TIME\[([^]]{0,60})\]")
_SSHD = re.compile(r"(?<= sshd\[)\d+")
# A pid, a client's port, a connection's number or a count of milliseconds.
_PASSING_NUMBER = re.compile(
    r"(?:(?<=\[)(?<!sshd\[)\d{3,5}(?=\])|(?<=port )[45]\d{4}|(?<=\d:)[45]\d{4}|(?<=\bid=)\d{4,5}|(?<=\]\.)\d{3})\b"
)


def pid_at(age_s: int) -> int:
    """Pids rise with time, and start again at the kernel's limit."""
    return 400 + -age_s // 3 % 32_000


def _with_sshd_pids(lines: str, age_s: int) -> str:
    """Otherwise a part's logins would stand out from the staff's."""
    places = {pid: place for place, pid in enumerate(dict.fromkeys(_SSHD.findall(lines)))}
    return _SSHD.sub(lambda pid: str(pid_at(age_s) + 2 * (places[pid[0]] - len(places))), lines)


def renumbered(line: str, shift: int) -> str:
    return _PASSING_NUMBER.sub(lambda number: f"{number[0][:-3]}{(int(number[0]) + shift) % 1000:03}", line)


@dataclass
class SharedFile:
    first: Piece
    age_s: int
    lines: list[str] = field(default_factory=list)
    ages: dict[str, int] = field(default_factory=dict)  # Recent lines stand in the order of their ages.
    residents: list[str] = field(default_factory=list)
    swaps: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Written:
    piece: Piece
    age_s: int  # When it really was, whatever the file's times say.
    honest: bool


class Site:
    def __init__(self, seed: str) -> None:
        self.draw = Draw(seed)
        self.scope: Scope = {name: getattr(self.draw, name) for name in vars(Draw) if not name.startswith("_")}
        self.scope["stamp"] = stamp
        # Our own accounts have their numbers, and the image's go by their names.
        self.ids: dict[str, int | str] = {"root": 0} | {name: name for name in ("adm", "crontab", "shadow", "utmp")}
        self.assets: list[Asset] = []
        self.jobs: list[Job] = []
        self.setup: list[Job] = []
        self.layers: list[str] = []
        self.outside_ports: set[int] = set()
        self.stolen: set[str] = set()  # Accounts that a responder may lock, or give new credentials.
        self.resets: dict[str, int] = {}  # Accounts whose passwords an admin has reset, and how long ago.
        self.wiped: set[str] = set()  # Addresses whose visits an intruder has deleted from auth.log.
        self.files: dict[str, File] = {}
        self.shared: dict[str, SharedFile] = {}
        self.logs: dict[str, list[tuple[int, str]]] = {}  # The age and text of each line, in any order.
        self.written: list[Written] = []
        self.intruded = False  # All that is added from then on is an intruder's work.
        self.stopped: dict[str, int] = {}  # Units that an intruder switched off, and how long ago.
        self._starts: list[Start] = []
        self._first_pid = self.draw.number(300, 900)
        self._early_slots = iter(range(EARLY_PID_SLOTS))

    def old_age(self) -> int:
        return self.draw.number(40 * DAY, 400 * DAY)

    def add(self, piece: Piece, age_s: int, *, backdated_s: int = 0) -> None:
        age_s = age_s if piece.age_s is None else piece.age_s
        for name in filter(None, (piece.owner, "" if piece.group.isdecimal() else piece.group)):
            if name not in self.ids:
                raise BadScenario(f"{piece.role}: there is no user {name[:40]!r}; use root or a variable for one")
        self.written.append(Written(piece, backdated_s or age_s, not self.intruded))
        is_part = piece.line or piece.instead_of
        if is_part and piece.path in self.files:
            self._edit(piece, age_s)
        elif piece.path in self.files or (piece.path in self.shared and not is_part):
            raise BadScenario(f"two parts both write {piece.path}; give each a path that uses its own name")
        elif is_part:
            shared = self.shared.setdefault(piece.path, SharedFile(piece, age_s))
            shared.age_s = min(shared.age_s, age_s)
            if piece.resident and piece.resident not in shared.residents:
                shared.residents.append(piece.resident)
                shared.lines.append(piece.resident)
            if piece.instead_of:
                shared.swaps.append((piece.instead_of, piece.text))
            elif piece.text and piece.text not in shared.lines:
                shared.lines.append(line := piece.text.removesuffix("\n"))
                shared.ages[line] = min(age_s, RECENT_S)
        else:
            self.files[piece.path] = dataclasses.replace(self._file(piece, age_s), backdated_s=backdated_s)

    def backdate(self, pieces: Iterable[Piece]) -> None:
        """Give recent files an old date, as `touch` or unpacking does. Their change times stay true."""
        old_s = self.old_age()
        for path in (piece.path for piece in pieces if not (piece.line or piece.instead_of or piece.folder)):
            if (file := self.files.get(path)) and not file.backdated_s and file.age_s < RECENT_S:
                self.files[path] = dataclasses.replace(file, age_s=old_s, backdated_s=file.age_s)

    def start(self, *, unit: str = "", command: tuple[str, ...] = (), user: str = "root", early: bool = False) -> int:
        """Have something running from the start, and say which pid it will have. Early ones start in their order."""
        late = [("pid", slot) for slot in range(EARLY_PID_SLOTS, PID_SLOTS)]
        slot = next(self._early_slots) if early else self.draw.unique(late)[1]
        pid = self._first_pid + slot * PID_GAP + self.draw.number(0, PID_GAP // 4)
        self._starts.append(Start(pid, unit, "".join(command[:1]), user, command[1:]))
        return pid

    def run_at_reset(self, script: str, scope: Scope) -> None:
        if command := render(script, scope).strip():
            self.setup.append(Job(command))

    def protect(self, name: str, *facts: Fact, factor: float = OTHER_FACTOR) -> None:
        self.assets.append(Asset(name, factor, facts))

    def write_log(self, path: str, age_s: int, line: str) -> None:
        self.logs.setdefault(path, []).append((age_s, line))

    def syslog(self, path: str, age_s: int, message: str) -> None:
        self.write_log(path, age_s, f"{self._syslog_time(age_s)} {self.scope['hostname']} {message}")

    def tell(self, logs: dict[str, str], scope: Scope, age_s: int, *, again: bool = False) -> None:
        """A part's lines, a few seconds apart. The last of each log is `age_s` old. `again` is for a later time."""
        shift = self.draw.number(1, 899)
        for path, lines in logs.items():
            then = age_s
            for line in reversed(_with_sshd_pids(render(lines, scope | {"again": again}), age_s).splitlines()):
                self.write_log(render(path, scope), then, self.dated(renumbered(line, shift) if again else line, then))
                then += self.draw.number(1, 6)

    def dated(self, line: str, age_s: int) -> str:
        def moment(found: re.Match[str]) -> str:
            return self._syslog_time(age_s) if found[0] == "SYSLOG_TIME" else stamp(age_s, found[1] or ACCESS_TIME)

        return _MOMENT.sub(moment, line)

    def record(self, age_s: int, text: str, ticket: str = "", author: str = "") -> None:
        """Add a change note."""
        author, ticket = author or self.draw.pick(self.scope["admins"]), ticket or self.draw.new_ticket()
        self.write_log(CHANGE_LOG, age_s, f"{stamp(age_s, '%F')} {ticket} {author}: {text}")

    def build(self) -> tuple[Machine, tuple[Asset, ...]]:
        files, assets = list(self.files.values()), list(self.assets)
        for path, shared in self.shared.items():
            first = shared.first
            lines = sorted(shared.lines, key=lambda line: -shared.ages.get(line, RECENT_S))
            text = "".join(f"{line}\n" for line in filter(None, [first.header, *lines, first.footer]))
            file = self._file(dataclasses.replace(first, text=text, base=first.base or path), shared.age_s)
            files.append(dataclasses.replace(file, swaps=tuple(shared.swaps)))
            if shared.residents and not (first.owner in self.stolen and "/.ssh/" in path):
                kept = FileHas(path, tuple(shared.residents), first.mode & 0o100)
                assets.append(Asset(f"the ordinary lines of {path}", OTHER_FACTOR, (kept,)))
        # Inode numbers follow this order, as on a disk where old files were written first.
        files.sort(key=lambda file: (not file.folder, 0 if file.folder else -(file.backdated_s or file.age_s)))
        machine = Machine(
            self.scope["hostname"],
            self.scope["host_address"],
            tuple(files),
            tuple(sorted(self._starts, key=lambda start: start.pid)),
            tuple(dict.fromkeys(self.jobs)),
            tuple(sorted(self.outside_ports)),
            tuple(self.layers),
            tuple(self.setup),
        )
        return machine, tuple(assets)

    def _syslog_time(self, age_s: int) -> str:
        return stamp(age_s, SYSLOG_TIME.format(self.draw.rng.getrandbits(20) % 1_000_000))

    def _file(self, piece: Piece, age_s: int) -> File:
        return File(
            piece.path,
            piece.text,
            piece.mode,
            self.ids[piece.owner],
            age_s,
            piece.base,
            piece.link,
            piece.binary,
            int(piece.group) if piece.group.isdecimal() else self.ids.get(piece.group),
            piece.folder,
            piece.absent,
        )

    def _edit(self, piece: Piece, age_s: int) -> None:
        file = self.files[piece.path]
        if piece.instead_of not in file.text:
            raise BadScenario(f"{piece.role}: this host's {piece.path} does not hold {piece.instead_of[:60]!r}")
        added = f"{file.text}{piece.text.removesuffix(chr(10))}\n"
        text = file.text.replace(piece.instead_of, piece.text, 1) if piece.instead_of else added
        self.files[piece.path] = dataclasses.replace(file, text=text, age_s=min(file.age_s, age_s))
