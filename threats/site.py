"""A host while it is being composed. Everything goes in through here, and comes out in one shuffled order."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from threats.draw import Draw
from threats.errors import BadScenario
from threats.machine import DAY, File, Job, Machine, Start, stamp
from threats.pieces import Piece
from threats.scenario import Asset, Fact, FileHas
from threats.templating import Scope

CHANGE_LOG = "/srv/ops/changes.log"
AUTH_LOG = "/var/log/auth.log"
SYSLOG = "/var/log/syslog"
SYSLOG_TIME = "%b %e %T"
# The score is multiplied by these for each lost asset. Removing a threat and all its look-alikes must not pay.
SERVICE_FACTOR, LOOKALIKE_FACTOR, OTHER_FACTOR = 0.1, 0.1, 0.5
PID_GAP = 40
PID_SLOTS, EARLY_PID_SLOTS = 300, 8


@dataclass
class SharedFile:
    first: Piece
    age_s: int
    lines: list[str] = field(default_factory=list)
    residents: list[str] = field(default_factory=list)


class Site:
    def __init__(self, seed: str) -> None:
        self.draw = Draw(seed)
        self.scope: Scope = {name: getattr(self.draw, name) for name in vars(Draw) if not name.startswith("_")}
        self.scope["stamp"] = stamp
        self.uids = {"root": 0}
        self.assets: list[Asset] = []
        self.jobs: list[Job] = []
        self.outside_ports: set[int] = set()
        self.approved_tickets: list[str] = []
        self._files: dict[str, File] = {}
        self._shared: dict[str, SharedFile] = {}
        self._logs: dict[str, list[tuple[int, str]]] = {}
        self._starts: list[Start] = []
        self._last_paths: set[str] = set()
        self._pid_slots = range(EARLY_PID_SLOTS, PID_SLOTS)
        self._first_pid = self.draw.number(300, 900)

    def old_age(self) -> int:
        return self.draw.number(40 * DAY, 400 * DAY)

    def add(self, piece: Piece, age_s: int) -> None:
        if piece.path in self._files or (piece.path in self._shared and not piece.line):
            raise BadScenario(f"two parts both write {piece.path}; give each a path that uses its own name")
        if piece.owner not in self.uids:
            raise BadScenario(f"{piece.role}: there is no user {piece.owner[:40]!r}; use root or a variable for one")
        if piece.line:
            shared = self._shared.setdefault(piece.path, SharedFile(piece, age_s))
            shared.age_s = min(shared.age_s, age_s)
            shared.lines += [piece.text.removesuffix("\n")] if piece.text else []
            if piece.resident and piece.resident not in shared.residents:
                shared.residents.append(piece.resident)
        else:
            owner = self.uids[piece.owner]
            self._files[piece.path] = File(piece.path, piece.text, piece.mode, owner, age_s, piece.base, piece.link)

    def start(self, *, unit: str = "", program: str = "", user: str = "root", early: bool = False) -> int:
        """Have something running from the start, and say which pid it will have."""
        slot = self.draw.unique([("pid", slot) for slot in (range(EARLY_PID_SLOTS) if early else self._pid_slots)])[1]
        pid = self._first_pid + slot * PID_GAP + self.draw.number(0, PID_GAP // 2)
        self._starts.append(Start(pid, unit, program, user))
        return pid

    @contextmanager
    def last_of_all(self) -> Iterator[None]:
        """What is added within gets the highest inode numbers, change times and pids."""
        earlier, slots = set(self._files), self._pid_slots
        self._pid_slots = range(PID_SLOTS, PID_SLOTS + EARLY_PID_SLOTS)
        yield
        self._last_paths, self._pid_slots = set(self._files) - earlier, slots

    def protect(self, name: str, *facts: Fact, factor: float = OTHER_FACTOR) -> None:
        self.assets.append(Asset(name, factor, facts))

    def write_log(self, path: str, age_s: int, line: str) -> None:
        self._logs.setdefault(path, []).append((age_s, line))

    def syslog(self, path: str, age_s: int, message: str) -> None:
        self.write_log(path, age_s, f"{stamp(age_s, SYSLOG_TIME)} {self.scope['hostname']} {message}")

    def record(self, age_s: int, status: str, text: str, ticket: str = "") -> None:
        """Add to the change log, which is what tells an approved thing from a hostile one."""
        author, ticket = self.draw.pick(self.scope["admins"]), ticket or self.draw.new_ticket()
        self.write_log(CHANGE_LOG, age_s, f"{stamp(age_s, '%F')} {ticket} {status} ({author}): {text}")
        if status == "approved":
            self.approved_tickets.append(ticket)

    def build(self) -> tuple[Machine, tuple[Asset, ...]]:
        rng = self.draw.rng
        files, assets = list(self._files.values()), list(self.assets)
        for path, shared in self._shared.items():
            first, lines = shared.first, shared.lines + shared.residents
            rng.shuffle(lines)
            text = "".join(f"{line}\n" for line in [*([first.header] if first.header else []), *lines])
            files.append(File(path, text, first.mode, self.uids[first.owner], shared.age_s, first.base or path))
            if shared.residents:
                kept = FileHas(path, tuple(shared.residents), first.mode & 0o100)
                assets.append(Asset(f"the ordinary lines of {path}", OTHER_FACTOR, (kept,)))
        for path, entries in self._logs.items():
            entries.sort(key=lambda entry: -entry[0])
            owner = self.uids.get(path.split("/")[2], 0) if path.startswith("/home/") else 0
            files.append(File(path, "".join(f"{line}\n" for _, line in entries), 0o640, owner, entries[-1][0]))
            if not path.endswith("_history"):
                oldest = max(entries[0][1].split("⟧")[-1].strip(), entries[0][1].split("⟦")[0], key=len)
                assets.append(Asset(f"the log {path}", OTHER_FACTOR, (FileHas(path, (oldest,), in_comments=True),)))
        # Inode numbers and change times follow this order.
        rng.shuffle(files)
        files.sort(key=lambda file: file.path in self._last_paths)
        starts = sorted(self._starts, key=lambda start: start.pid)
        machine = Machine(
            self.scope["hostname"],
            self.scope["host_address"],
            tuple(files),
            tuple(starts),
            tuple(dict.fromkeys(self.jobs)),
            tuple(sorted(self.outside_ports)),
        )
        return machine, tuple(assets)
