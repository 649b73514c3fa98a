"""The reference solution's reasoning: a summary and a verdict for each log line, using only what the logs show."""

from collections.abc import Iterator, Sequence

from threats.triage.events import FIELDS, Event
from threats.triage.rules import findings, unapproved

UNREAD = ("user", "process")  # These fields are left out, because no rule depends on them.
READ_AS = {"upload": ("data", "megabytes"), "process_start": ("signed", "folder")}
CLEARING = ("inside", "good", "true", "public", "internal")  # No rule applies to a line with one of these.


def read_aloud(window: Sequence[Event], called_for: Sequence[str]) -> str:
    """Such as `L1 port_scan inside ok, L2 port_scan outside 240 block_ip`.

    Each verdict directly follows the value that settles it, so that a small model need not look back for that value.
    """
    return ", ".join(
        " ".join([f"L{number}", event.event_type, *_values(event), verdict])
        for number, (event, verdict) in enumerate(zip(window, called_for, strict=True), 1)
    )


def verdicts(window: Sequence[Event]) -> list[str]:
    """The verdict on each line, given those before it. A rule with a total fires on the line that reaches it."""
    return [_verdict(window[:end]) for end in range(1, len(window) + 1)]


def _verdict(so_far: Sequence[Event]) -> str:
    for rule, lines in findings(unapproved(so_far)):
        if so_far[-1] in lines:
            return rule.decision
    return "approved" if any(so_far[-1] in lines for _, lines in findings(so_far)) else "ok"


def _values(event: Event) -> Iterator[str]:
    fields = event.fields
    brief = {
        "address": "outside" if fields.from_outside else "inside",
        "target": " to ".join((host or "").partition("-")[0] for host in (fields.host, fields.target)),
    }
    for name in READ_AS.get(event.event_type, FIELDS[event.event_type]):
        if name not in UNREAD:
            yield (value := brief.get(name, str(fields.given[name]).lower()))
            if value in CLEARING:
                return
