"""The log that the defender reads: the story's events among noise, with ids and times that do not tell them apart."""

from collections.abc import Sequence
from datetime import timedelta

from threats.machine import HOUR
from threats.triage.events import Event, in_order
from threats.triage.plausibility import flaws_in
from threats.triage.rules import findings, unapproved
from threats.triage.writer import EPOCH, Writer, at

# These shares of the noise are approvals and near-copies, so that neither marks a line as part of the story.
APPROVAL_SHARE, TWIN_SHARE = 0.15, 0.5
SHRINK = 0.99  # Gaps shrink a little, so that the story still fits in an hour once each line has its own second.


def fill_window(writer: Writer, story: Sequence[Event], noise: int) -> tuple[list[Event], list[Event]]:
    """Return the story with its new times, and the whole window. Noise never changes which lines meet a rule."""
    rng, story = writer.rng, in_order(list(story))
    writer.hosts = list(dict.fromkeys([*writer.hosts, *(event.fields.host or "" for event in story)]))
    # Each line has a second of its own, so that nobody can doubt which is earlier.
    gaps = [int(SHRINK * (event.timestamp - story[0].timestamp).total_seconds()) + n for n, event in enumerate(story)]
    opens = EPOCH + timedelta(seconds=rng.randint(6 * HOUR, 20 * HOUR))
    first = rng.randint(0, HOUR - gaps[-1])
    told = [
        at(writer.like(event), opens + timedelta(seconds=first + gap)) for event, gap in zip(story, gaps, strict=True)
    ]
    window, met, last = told, _met(told), None
    while len(window) < len(told) + noise:
        line = writer.twin(last) if last and rng.random() < TWIN_SHARE else writer.harmless()
        last = line
        if noise > 2 and rng.random() < APPROVAL_SHARE:
            line = writer.approval(line)
        wider = in_order([*window, at(line, opens + timedelta(seconds=rng.randint(0, HOUR)))])
        if len({each.timestamp for each in wider}) == len(wider) and _met(wider) == met and not any(flaws_in(wider)):
            window = wider
    return told, window


def _met(events: list[Event]) -> object:
    return findings(events), findings(unapproved(events))


def write_line(log_id: str, event: Event) -> str:
    fields = " ".join(f"{name}={str(value).lower()}" for name, value in event.fields.given.items())
    return f"{log_id} {event.timestamp:%T} {event.event_type} {fields}"


def read_lines(briefing: str) -> list[Event]:
    """Parse the events out of a briefing's text."""
    rows = [line.split() for line in briefing.partition("\nLOGS\n")[2].splitlines()]
    return [
        Event.model_validate(
            {
                "log_id": log_id,
                "timestamp": f"{EPOCH:%F}T{time}",
                "event_type": event_type,
                "fields": dict(pair.split("=") for pair in pairs),
            }
        )
        for log_id, time, event_type, *pairs in rows
    ]
