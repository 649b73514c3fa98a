"""One SOC case, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from threats.machine import Machine
from threats.scenario import Step

Severity = Literal["critical", "high", "medium", "low", "informational"]
# Where several describe an incident, the first is its category.
Category = Literal[
    "apt_zero_day",
    "supply_chain",
    "ransomware",
    "insider_threat",
    "privilege_escalation",
    "lateral_movement",
    "data_exfiltration",
    "malware",
    "brute_force",
    "phishing",
    "false_positive",
]
Measure = Literal["isolate_host", "block_ip", "disable_account", "quarantine_file", "revoke_sessions"]
Team = Literal["tier2", "tier3", "management", "legal"]
Containment = tuple[Measure, str]


@dataclass(frozen=True)
class Record:
    id: str
    source: str
    line: str
    values: tuple[str, ...]  # All but the id.


@dataclass(frozen=True)
class Evidence:
    """A critical finding. Any one of its records shows it."""

    finding: str
    records: tuple[str, ...]
    key: str  # What to search for.
    parent: int | None  # The finding that gave the key, or None if the alert did.


@dataclass(frozen=True)
class Indicator:
    value: str
    critical: bool
    intel: str  # The id of its threat intelligence record.


@dataclass(frozen=True)
class Truth:
    severity: Severity
    category: Category
    containment: frozenset[Containment]
    harmless: frozenset[Containment]  # Measures that are not needed, but are reasonable and not penalised.
    teams: frozenset[Team]
    affected: frozenset[str]  # Hosts and accounts.
    involved: frozenset[str]  # Every name and record id that a report may list without being wrong.
    named: frozenset[str]  # Every name in the story, bystanders included. A summary may mention these.

    @property
    def real(self) -> bool:
        return self.category != "false_positive"


@dataclass(frozen=True)
class Incident:
    briefing: str
    machine: Machine
    solution: tuple[Step, ...]
    story: str
    records: Mapping[str, Record]
    names: Mapping[str, str]  # Every way to name a host, account, address or file, and its usual name.
    evidence: tuple[Evidence, ...]
    indicators: tuple[Indicator, ...]
    truth: Truth
