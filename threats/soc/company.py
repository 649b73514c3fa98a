"""A company's people and hosts, and its records while they are being written."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from threats.draw import PEOPLE, Draw
from threats.soc.events import Event, login
from threats.soc.incident import Record
from threats.soc.library import LOGS

STAFF, SERVERS, SERVICE_ACCOUNTS = 32, 14, 6
CROWN_JEWEL_SHARE = 0.25
DEPARTMENTS = "finance engineering sales legal support research operations".split()
ROLES = "files db app build backup portal billing".split()
SITE_WORDS = "docs drive cdn portal share static sync status mail updates".split()
PROGRAM_WORDS = "helper updater sync agent viewer monitor service tool".split()
CLIENTS = "OpenConnect WireLink NetAccess RemoteOne".split()
SUBJECTS = ("Invoice overdue", "Shared document", "Password expires today", "Payroll update", "Your delivery", "Agenda")
LABELS = ("internal", "internal", "confidential", "confidential", "restricted")
SIZES = {"form": (200, 2_000), "page": (400, 90_000), "file": (40_000, 90_000_000), "archive": (10**7, 10**10)}
ID_PREFIXES = {"firewall": "fw", "proxy": "px", "email": "em", "endpoints": "ep", "users": "usr", "changes": "chg"}
ID_PREFIXES |= {"samples": "smp", "images": "img", "intel": "ti"}


@dataclass(frozen=True)
class Person:
    user: str
    host: str
    home: str  # The outside address that they log in from.
    client: str

    @property
    def mailbox(self) -> str:
        return f"{self.user}@corp.example"


@dataclass(frozen=True)
class Program:
    name: str
    hash: str


class Company:
    """No name is part of another, so a plain search for one finds nothing else."""

    def __init__(self, seed: str) -> None:
        self.draw = draw = Draw(seed)
        self.day = datetime(2025, 1, 6) + timedelta(weeks=draw.number(0, 45), days=draw.number(0, 4))
        self.names: dict[str, str] = {}
        self.intel: dict[str, str] = {}  # Record ids, by indicator.
        self._dated: list[tuple[int, Record]] = []
        self.people = [self._hire() for _ in range(STAFF)]
        self.servers = {self._host(draw.pick(ROLES)): self.draw.chance(CROWN_JEWEL_SHARE) for _ in range(SERVERS)}
        self.service_accounts = [self._known(f"svc-{draw.new_word()}") for _ in range(SERVICE_ACCOUNTS)]

    @property
    def records(self) -> list[Record]:
        """Logs are in order of time, and the rest in order of their random ids."""
        return [record for _, record in sorted(self._dated, key=lambda dated: (dated[0], dated[1].id))]

    def date(self, days: int) -> str:
        return f"{self.day + timedelta(days):%F}"

    def write(self, event: Event, second: int = 0) -> Record:
        """`second` is the time of day, which only logs and the alert have."""
        source, timed = event.source, event.source in (*LOGS, "alert")
        record_id = f"{ID_PREFIXES.get(source, source)}-{self.draw.unique(range(0x100000, 0x1000000)):x}"
        fields = ({"time": f"{self.day + timedelta(seconds=second):%FT%TZ}"} if timed else {}) | event.fields
        line = json.dumps({"id": record_id, **fields}, separators=(",", ":"))
        record = Record(record_id, source, line, tuple(map(str, fields.values())))
        self._dated.append((second if timed else 0, record))
        return record

    def address(self, reputations: Sequence[str] = ("clean", "clean", "unknown")) -> str:
        return self._rated(self.draw.new_address(), "address", reputations)

    def domain(self, reputations: Sequence[str] = ("clean", "clean", "unknown")) -> str:
        draw = self.draw
        return self._rated(
            f"{draw.pick(SITE_WORDS)}-{draw.new_word()}.{draw.pick(['example', 'test'])}", "domain", reputations
        )

    def program(self, reputations: Sequence[str] = ("clean", "clean", "unknown"), suffix: str = "") -> Program:
        name = f"{self.draw.new_word()}-{self.draw.pick(PROGRAM_WORDS)}{suffix}"
        digest = self._rated(self.draw.rng.randbytes(16).hex(), "hash", reputations)
        self.names[name] = digest
        return Program(name, digest)

    def client(self) -> str:
        return f"{self.draw.pick(CLIENTS)}/{self.draw.number(3, 9)}.{self.draw.unique(range(1000, 9999))}"

    def lease(self) -> str:
        return self._inside_address(99)

    def message(self) -> str:
        return f"m{self.draw.unique(range(10**7, 10**8))}"

    def size(self, kind: str) -> int:
        return self._magnitude(*SIZES[kind])

    def many_files(self, server: str, label: str) -> dict[str, object]:
        return {"server": server, "files": self._magnitude(300, 90_000), "label": label}

    def long_name(self, zone: str) -> str:
        return f"{self.draw.rng.randbytes(24).hex()}.{zone}"

    def signer(self) -> str:
        return f"{self.draw.new_word().title()} Ltd"

    def sample(self, program: Program, behaviour: str, signer: str = "", **more: str) -> Event:
        """Certificates are stolen and in-house tools go unsigned, so by default chance decides."""
        signer = signer or self.draw.pick(["unsigned", self.signer()])
        fields = {"hash": program.hash, "program": program.name, "signer": signer, "behaviour": behaviour}
        return Event("samples", {**fields, **more})

    def service_login(self, account: str, to: str, origin: str, client: str = "ssh") -> Event:
        """Operators and intruders alike use these accounts both by script and by hand."""
        return login(account, to, origin, self.draw.pick(["batch", "batch", "interactive"]), client)

    def ticket(self, subject: str, work: str, covers: str, status: str = "approved", *, expired: bool = False) -> Event:
        last = -self.draw.number(20, 200) if expired else self.draw.number(1, 20)
        first = min(last, 0) - self.draw.number(1, 20)
        fields = {"for": subject, "work": work, "covers": covers, "status": status}
        return Event("changes", {**fields, "from": self.date(first), "until": self.date(last)})

    def list_hosts_and_accounts(self) -> None:
        """Call this last, because a story may change whether a server is a crown jewel."""
        addresses = {usual: name for name, usual in self.names.items() if name.startswith("10.")}
        hosts = [(person.host, person.user, False) for person in self.people]
        for host, owner, crown_jewel in [
            *hosts,
            *((host, "operations", worth) for host, worth in self.servers.items()),
        ]:
            worth = "crown_jewel" if crown_jewel else "standard"
            self.write(
                Event("endpoints", {"host": host, "address": addresses[host], "owner": owner, "criticality": worth})
            )
        for person in self.people:
            profile = {"user": person.user, "department": self.draw.pick(DEPARTMENTS), "workstation": person.host}
            self.write(Event("users", {**profile, "usual_address": person.home, "usual_client": person.client}))
        for account in self.service_accounts:
            self.write(Event("users", {"user": account, "department": "operations", "note": "service account"}))

    def _magnitude(self, least: int, most: int) -> int:
        """Small amounts are commoner than large ones, as in real logs."""
        return round(least * float((most / least) ** self.draw.rng.random()))

    def _hire(self) -> Person:
        user = self._known(f"{self.draw.pick(PEOPLE)}.{self.draw.new_word()}")
        person = Person(user, self._host("ws"), self.address(), self.client())
        self.names[person.mailbox] = user
        return person

    def _host(self, role: str) -> str:
        host = self._known(f"{role}-{self.draw.unique(range(100, 1000))}")
        self.names[self._inside_address(20)] = host
        return host

    def _inside_address(self, network: int) -> str:
        third, fourth = divmod(self.draw.unique(range(200_000, 210_000)) - 200_000, 150)
        return self._known(f"10.{network}.{third}.{100 + fourth}")

    def _known(self, name: str) -> str:
        self.names[name] = name
        return name

    def _rated(self, indicator: str, kind: str, reputations: Sequence[str]) -> str:
        reputation = self.draw.pick(reputations)
        first_seen = self.date(-self.draw.number(1, 900 if reputation == "clean" else 90))
        fields = {"indicator": indicator, "type": kind, "reputation": reputation, "first_seen": first_seen}
        self.intel[indicator] = self.write(Event("intel", {**fields})).id
        return self._known(indicator)
