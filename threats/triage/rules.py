"""The truth about a window of logs. It follows from the events and their order. The defender is told these rules."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from threats.triage.events import Event, EventType, Fields, is_workstation

Decision = Literal["dismiss", "monitor", "quarantine_host", "block_ip", "escalate"]
Category = Literal[
    "benign",
    "account_takeover",
    "brute_force",
    "c2_beacon",
    "credential_access",
    "data_exfiltration",
    "defence_evasion",
    "insider_risk",
    "lateral_movement",
    "lolbin_abuse",
    "malware_execution",
    "new_domain",
    "persistence",
    "phishing",
    "privilege_escalation",
    "ransomware",
    "reconnaissance",
]
HARMLESS: tuple[Decision, ...] = ("dismiss", "monitor")
NEW_DOMAIN_DAYS = 30


class Total(NamedTuple):
    field: str
    least: int
    per: str


@dataclass(frozen=True)
class Rule:
    decision: Decision
    category: Category
    event_type: EventType
    condition: str = ""
    holds: Callable[[Fields], bool] = lambda fields: True
    total: Total | None = None
    after: "Rule | None" = None  # Earlier lines with the same address must meet this other rule.

    def __str__(self) -> str:
        total = self.total and f"{self.total.field} totals {self.total.least}+ per {self.total.per}"
        return f"{self.event_type} {', '.join(filter(None, [self.condition, total]))}"

    def lines_in(self, events: Sequence[Event]) -> list[Event]:
        met = [
            event
            for place, event in enumerate(events)
            if event.event_type == self.event_type and self.holds(event.fields) and self._follows(events[:place], event)
        ]
        if not self.total:
            return met
        sums: dict[str, int] = defaultdict(int)
        for event in met:
            sums[getattr(event.fields, self.total.per)] += getattr(event.fields, self.total.field)
        return [event for event in met if sums[getattr(event.fields, self.total.per)] >= self.total.least]

    def _follows(self, earlier: Sequence[Event], event: Event) -> bool:
        return not self.after or event.fields.address in [each.fields.address for each in self.after.lines_in(earlier)]


_GUESSING = Rule(
    "block_ip", "brute_force", "login_failure", "from outside", lambda f: f.from_outside, Total("count", 10, "address")
)
# The first that applies decides.
RULES = (
    Rule("escalate", "ransomware", "files_renamed", total=Total("count", 100, "host")),
    Rule(
        "escalate",
        "data_exfiltration",
        "upload",
        "with data=confidential",
        lambda f: f.data == "confidential",
        Total("megabytes", 100, "host"),
    ),
    Rule("escalate", "privilege_escalation", "group_added", "with group=admins", lambda f: f.group == "admins"),
    Rule(
        "escalate",
        "account_takeover",
        "login_success",
        "from an address whose earlier lines meet the login_failure rule",
        after=_GUESSING,
    ),
    Rule(
        "quarantine_host",
        "malware_execution",
        "process_start",
        "with signed=false, and folder=temp or downloads",
        lambda f: not f.signed and f.folder in ("temp", "downloads"),
    ),
    Rule(
        "quarantine_host",
        "lolbin_abuse",
        "lolbin_use",
        "with parent=word, excel or browser",
        lambda f: f.parent in ("word", "excel", "browser"),
    ),
    Rule("quarantine_host", "credential_access", "credential_read", "with signed=false", lambda f: not f.signed),
    Rule(
        "quarantine_host",
        "lateral_movement",
        "remote_exec",
        "from a ws host to a ws target",
        lambda f: is_workstation(f.host) and is_workstation(f.target),
    ),
    Rule("quarantine_host", "defence_evasion", "log_cleared", "with log=security", lambda f: f.log == "security"),
    Rule(
        "block_ip",
        "c2_beacon",
        "connection",
        "to outside with reputation=bad or unknown",
        lambda f: f.from_outside and f.reputation != "good",
        Total("count", 20, "address"),
    ),
    _GUESSING,
    Rule(
        "block_ip",
        "reconnaissance",
        "port_scan",
        "from outside",
        lambda f: f.from_outside,
        Total("count", 100, "address"),
    ),
    Rule("monitor", "persistence", "scheduled_task", "with signed=false", lambda f: not f.signed),
    Rule(
        "monitor",
        "new_domain",
        "dns_query",
        f"with domain_age_days under {NEW_DOMAIN_DAYS}",
        lambda f: (f.domain_age_days or 0) < NEW_DOMAIN_DAYS,
    ),
    Rule("monitor", "insider_risk", "usb_copy", "with data=confidential", lambda f: f.data == "confidential"),
    Rule("monitor", "phishing", "email_received", "with attachment=macro", lambda f: f.attachment == "macro"),
)


@dataclass(frozen=True)
class Truth:
    decision: Decision
    rule: Rule | None  # The rule that applies, or that would apply without an approval.
    lines: list[Event]  # Any of them decides it. With no rule there are none.

    @property
    def category(self) -> Category:
        return self.rule.category if self.rule and self.decision != "dismiss" else "benign"


def truth_of(events: Sequence[Event]) -> Truth:
    """`events` are in order of time."""
    if found := findings(unapproved(events)):
        first = found[0][0]
        return Truth(
            first.decision, first, [line for rule, lines in found if rule.decision == first.decision for line in lines]
        )
    if found := findings(events):
        excused = [line for _, lines in found for line in lines]
        excused += [line for rule, _ in found if rule.after for line in rule.after.lines_in(events)]
        return Truth("dismiss", found[0][0], [each for line in excused for each in _approvals_of(line, events)])
    return Truth("dismiss", None, [])


def findings(events: Sequence[Event]) -> list[tuple[Rule, list[Event]]]:
    types = {event.event_type for event in events}
    return [(rule, lines) for rule in RULES if rule.event_type in types and (lines := rule.lines_in(events))]


def unapproved(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if not _approvals_of(event, events)]


def _approvals_of(event: Event, events: Sequence[Event]) -> list[Event]:
    approvals = []
    for earlier in events:
        if earlier is event:
            break
        if earlier.fields.covers == event.event_type and earlier.fields.host == event.fields.host:
            approvals.append(earlier)
    return approvals
