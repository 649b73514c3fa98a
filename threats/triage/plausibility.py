"""Finds the flaws in a list of events that could not have happened."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import combinations
from typing import get_args

from threats.triage.events import FIELDS, Event, Lolbin, is_workstation

LONGEST_SPAN = timedelta(hours=1)
# Events that agree on the first fields must agree on the last.
CONSISTENT_FIELDS = ((("address",), "reputation"), (("host", "process", "folder"), "signed"))


def flaws_in(events: Sequence[Event]) -> Iterator[str]:
    for event in events:
        yield from (f"{event.log_id}: {flaw}" for flaw in _flaws_of(event))
    if len({event.log_id for event in events}) < len(events):
        yield "two events have the same log_id"
    if all(event.event_type == "change_approved" for event in events):
        yield "approvals alone raise no alert"
    if max(event.timestamp for event in events) - min(event.timestamp for event in events) > LONGEST_SPAN:
        yield "the events span more than an hour"
    for (first, one), (second, other) in combinations([(event, event.fields.given) for event in events], 2):
        for same, field in CONSISTENT_FIELDS:
            agree = all(one.get(name) == other.get(name) for name in same)
            if agree and field in one and field in other and one[field] != other[field]:
                yield f"{first.log_id} and {second.log_id} describe the same thing, and differ in {field}"


def _flaws_of(event: Event) -> Iterator[str]:
    kind, fields, wanted = event.event_type, event.fields, ("host", *FIELDS[event.event_type])
    yield from (f"{kind} needs {name}" for name in wanted if name not in fields.given)
    yield from (f"{kind} has no {name}" for name in fields.given if name not in wanted)
    if kind == "upload" and fields.address and not fields.from_outside:
        yield "an upload to an internal address takes nothing out"
    if fields.process and (kind == "lolbin_use") != (fields.process in get_args(Lolbin)):
        yield f"the processes of lolbin_use, and of no other type, are {', '.join(get_args(Lolbin))}"
    if fields.target and fields.target == fields.host:
        yield "a host is not remote from itself"
    if kind in ("email_received", "usb_copy") and fields.host and not is_workstation(fields.host):
        yield f"{kind} happens on a workstation"
    if fields.covers == "change_approved":
        yield "an approval covers work, not another approval"
