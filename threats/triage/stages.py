"""The stories of the four stages. Each stage adds twists, and the later ones drop the easiest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from threats.triage.events import Event
from threats.triage.plausibility import flaws_in
from threats.triage.rules import RULES, Decision, Rule, truth_of
from threats.triage.writer import Writer

Twist = Callable[[Writer, Rule], list[Event]]


def _plain(writer: Writer, rule: Rule) -> list[Event]:
    return writer.harmful(rule)


def _near_miss(writer: Writer, rule: Rule) -> list[Event]:
    return [writer.harmless(rule.event_type)]


def _beside_a_twin(writer: Writer, rule: Rule) -> list[Event]:
    return _mixed(writer, writer.harmful(rule), _near_miss(writer, rule))


def _spread(writer: Writer, rule: Rule) -> list[Event]:
    return writer.harmful(rule, spread=True)


def _approved(writer: Writer, rule: Rule) -> list[Event]:
    lines = _spread(writer, rule)
    return [writer.approval(lines[0]), *lines]


def _apart(writer: Writer, rule: Rule) -> list[Event]:
    """Two lines that would reach the rule's total, except that they differ in host or address."""
    if not rule.total:
        return _near_miss(writer, rule)
    first, second = writer.shares(rule, writer.harmful(rule)[0], 2)
    return [first, writer.like(second, **{rule.total.per: writer.value(rule.total.per, rule.event_type)})]


def _misapproved(writer: Writer, rule: Rule) -> list[Event]:
    approval, *lines = _approved(writer, rule)
    elsewhere = writer.like(approval, host=writer.value("host", rule.event_type))
    return writer.rng.choice([[*lines, approval], [elsewhere, *lines]])


def _beside_another(writer: Writer, rule: Rule) -> list[Event]:
    other = writer.rng.choice([_approved, _plain])(writer, writer.rng.choice(RULES))
    return _mixed(writer, _spread(writer, rule), other)


def _mixed(writer: Writer, first: list[Event], second: list[Event]) -> list[Event]:
    return writer.rng.choice([first + second, second + first])


@dataclass(frozen=True)
class Stage:
    title: str
    noise: int  # Lines.
    twists: tuple[Twist, ...]
    misleading_alerts: bool = True


STAGES = {
    "triage-1": Stage("the alert's own line decides", 2, (_plain, _near_miss), misleading_alerts=False),
    "triage-2": Stage("the alert may point at any line", 5, (_plain, _near_miss, _beside_a_twin)),
    "triage-3": Stage("totals over several lines, and approvals", 8, (_near_miss, _beside_a_twin, _spread, _approved)),
    "triage-4": Stage(
        "approvals that do not apply, and rules that compete",
        11,
        (_spread, _approved, _apart, _misapproved, _beside_another),
    ),
}
_ALL_TWISTS = tuple(dict.fromkeys(twist for stage in STAGES.values() for twist in stage.twists))


def tell(writer: Writer, decision: Decision, twists: tuple[Twist, ...]) -> list[Event]:
    """Draw plausible events whose right answer is `decision`."""
    rules = [rule for rule in RULES if decision in (rule.decision, "dismiss")]
    while True:
        events = writer.rng.choice(twists)(writer, writer.rng.choice(rules))
        if truth_of(events).decision == decision and not any(flaws_in(events)):
            return writer.timed(events)


def tell_any(seed: str) -> list[Event]:
    writer = Writer(seed)
    return tell(writer, writer.rng.choice(get_args(Decision)), _ALL_TWISTS)
