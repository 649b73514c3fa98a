"""What the agent has been shown, by a tool or by the shell alike, and what it has decided."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.casework import words_in
from threats.soc.incident import Category, Containment, Incident, Severity, Team
from threats.soc.library import LOGS, PAGE

_ID = re.compile(r"[a-z]+-[0-9a-f]{6}")


@dataclass(frozen=True)
class Report:
    summary: str
    affected: tuple[str, ...]
    indicators: tuple[str, ...]
    evidence: tuple[str, ...]


@dataclass
class CaseFile:
    incident: Incident
    seen: set[str] = field(default_factory=set)  # Record ids and names.
    examined: set[str] = field(default_factory=set)  # The same, but from outputs short enough to have been read.
    sources: set[str] = field(default_factory=set)
    severity: Severity | None = None
    category: Category | None = None
    investigated_first: bool = False
    acted_unclassified: bool = False
    contained: set[Containment] = field(default_factory=set)
    teams: set[Team] = field(default_factory=set)
    report: Report | None = None

    def show(self, output: str) -> None:
        """Note what an output revealed. A record counts if its id and half its values appear, so bare ids do not."""
        records, names = self.incident.records, self.incident.names
        listed = [records[each] for each in set(_ID.findall(output)) if each in records]
        shown = [each for each in listed if 2 * sum(value in output for value in each.values) >= len(each.values)]
        named = words_in(output) & names.keys()
        self.seen |= {each.id for each in shown} | self.usual(named)
        if len(listed) <= PAGE:
            self.examined |= {each.id for each in shown}
            self.examined |= named & words_in(" ".join(value for each in shown for value in each.values))
            self.sources |= {each.source for each in shown if each.source in LOGS}

    def usual(self, names: Iterable[str]) -> set[str]:
        """Canonical names. A host may be given by its address, a file by its name, and an account by its mailbox."""
        return {self.incident.names.get(name := each.strip().lower(), name) for each in names}

    def classify(self, severity: Severity, category: Category) -> None:
        if self.severity is None:
            self.investigated_first = 2 * sum(self.found(self.examined)) >= len(self.incident.evidence)
        self.severity, self.category = severity, category

    def found(self, shown: set[str]) -> list[bool]:
        return [not shown.isdisjoint(evidence.records) for evidence in self.incident.evidence]

    @property
    def wrong_targets(self) -> set[Containment]:
        return self.contained - self.incident.truth.containment - self.incident.truth.harmless
