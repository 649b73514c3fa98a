"""Helpers for writing a story. They record its evidence, and the harm from which the right answers follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from threats.machine import HOUR, MINUTE
from threats.soc.company import Company, Person, Program
from threats.soc.events import Event
from threats.soc.incident import Category, Evidence, Record

# Threat feeds miss new attackers and flag penetration testers, so a reputation is only a hint.
REAL_REPUTATIONS = ("malicious", "malicious", "suspicious", "suspicious", "unknown", "clean")
FALSE_REPUTATIONS = ("malicious", "suspicious", "suspicious", "unknown", "unknown", "clean")
T = TypeVar("T")


@dataclass
class Harm:
    """What the attacker did. In a false alarm it is ignored."""

    kinds: set[Category] = field(default_factory=set)
    hosts: set[str] = field(default_factory=set)
    accounts: set[str] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)  # Accounts.
    addresses: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)  # Hashes.
    stolen: set[str] = field(default_factory=set)  # Labels of data.
    destroyed: set[str] = field(default_factory=set)
    near: set[str] = field(default_factory=set)  # Touched, and not compromised. Containing it is no fault.
    relied_on: set[str] = field(default_factory=set)  # Approved work needs it, so containing it is a fault.


class Story:
    """A false alarm runs much as the real thing does, and a change ticket covers it."""

    def __init__(self, company: Company, *, real: bool, reach: int | None = None, rated: str | None = None) -> None:
        """A genome gives `reach`, from 0 to 2, and may have every indicator `rated` alike. Otherwise chance decides."""
        self.company, self.draw, self.real = company, company.draw, real
        self.reach, self._rated = reach, rated
        self.reputations: Sequence[str] = REAL_REPUTATIONS if real else FALSE_REPUTATIONS
        self.harm = Harm()
        self.title = ""
        self.alerted: dict[str, str] = {}
        self.evidence: list[Evidence] = []
        self.indicators: dict[str, bool] = {}  # Whether each is critical.
        self.records: dict[str, Record] = {}
        self.second = company.draw.number(6 * HOUR, 18 * HOUR)

    def alert(self, title: str, **fields: str) -> None:
        self.title, self.alerted = title, fields

    def reaches(self, reach: int, chance: float) -> bool:
        return self.draw.chance(chance) if self.reach is None else self.reach >= reach

    def outcome(self, outcomes: Sequence[T]) -> T:
        """Pick by chance or by `reach`. `outcomes` has three distinct values, mildest first, repeated as weights."""
        return self.draw.pick(outcomes) if self.reach is None else list(dict.fromkeys(outcomes))[self.reach]

    def person(self) -> Person:
        """Pick a person that no other story uses. Servers and accounts are picked likewise."""
        return self.draw.unique(self.company.people)

    def server(self, *, standard: bool = False) -> str:
        """`standard` makes it no crown jewel. Use it for one that is only touched, to keep the severity unambiguous."""
        server = self.draw.unique(list(self.company.servers))
        self.company.servers[server] &= not standard
        return server

    def service_account(self) -> str:
        return self.draw.unique(self.company.service_accounts)

    def address(self, *, critical: bool = True) -> str:
        return self._indicator(self.company.address(self._reputations), critical)

    def domain(self, *, critical: bool = True) -> str:
        return self._indicator(self.company.domain(self._reputations), critical)

    def program(self, suffix: str = "", *, critical: bool = True) -> Program:
        program = self.company.program(self._reputations, suffix)
        self._indicator(program.hash, critical)
        return program

    def happen(self, *events: Event) -> list[Record]:
        self.second += self.draw.number(MINUTE, 15 * MINUTE)
        written = []
        for event in events:
            self.second += self.draw.number(1, 20)
            written.append(self.company.write(event, self.second))
        self.records |= {record.id: record for record in written}
        return written

    def find(self, finding: str, key: str, records: Sequence[Record]) -> None:
        """`records` are critical evidence, reached by searching for `key`. The alert or an earlier finding shows it."""
        shown = (
            number
            for number, earlier in enumerate(self.evidence)
            if any(key in self.records[record].line for record in earlier.records)
        )
        parent = None if key in self.alerted.values() else next(shown)
        self.evidence.append(Evidence(finding, tuple(record.id for record in records), key, parent))

    def find_ticket(self, subject: str, work: str, covers: str, other: str, *lapses: str) -> None:
        """Add a change ticket. In a real incident it covers `other`, or has one of `lapses`: "expired", "rejected"."""
        flaw = self.draw.pick(["other", *lapses]) if self.real else ""
        status = "rejected" if flaw == "rejected" else "approved"
        ticket = self.company.ticket(
            subject, work, other if flaw == "other" else covers, status, expired=flaw == "expired"
        )
        says = {"": f"covers {covers}", "other": f"covers {other}, not {covers}"}.get(flaw, f"is {flaw}")
        self.find(f"The ticket for {subject} ({work}) {says}.", subject, self.happen(ticket))

    @property
    def _reputations(self) -> Sequence[str]:
        return [self._rated] if self._rated else self.reputations

    def _indicator(self, value: str, critical: bool) -> str:
        self.indicators[value] = critical
        return value
