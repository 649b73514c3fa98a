"""Draws events. It asks the rules which of them are harmful, so it repeats no condition of theirs."""

import itertools
import random
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from threats.draw import NETWORKS
from threats.triage.events import FIELDS, Event, EventType, Fields, Lolbin, Program
from threats.triage.plausibility import flaws_in
from threats.triage.rules import NEW_DOMAIN_DAYS, RULES, Rule, findings

EPOCH = datetime(2025, 1, 6, tzinfo=UTC)
RULE_FOR = {rule.event_type: rule for rule in RULES}
# Test cases have hosts of their own, so that none can be a training case.
TRAIN_HOSTS, TEST_HOSTS = range(10, 80), range(80, 100)


class Writer:
    def __init__(self, seed: str, hosts: Sequence[int] = TRAIN_HOSTS) -> None:
        self.rng = rng = random.Random(seed)
        numbers = rng.sample(hosts, 5)
        self.hosts = [
            f"{kind}-{number}" for kind, number in zip(["ws", "ws", "ws", "srv", "srv"], numbers, strict=True)
        ]
        self._ids = itertools.count(1)

    def harmless(self, event_type: EventType | None = None) -> Event:
        return self._until(event_type or self.rng.choice(RULES).event_type, lambda event: not findings([event]))

    def twin(self, event: Event) -> Event:
        """A harmless event with the same type, host and address."""
        shared = {name: value for name, value in event.fields.given.items() if name in ("host", "address")}
        return self.like(self.harmless(event.event_type), **shared)

    def harmful(self, rule: Rule, *, spread: bool = False) -> list[Event]:
        """Events that meet the rule. With `spread`, its total is split so that no one line reaches it."""
        if rule.after:
            before = self.harmful(rule.after, spread=spread)
            return [*before, self.like(self.harmless(rule.event_type), address=before[0].fields.address)]
        line = self._until(rule.event_type, lambda event: bool(rule.lines_in([event])))
        return self.shares(rule, line, self.rng.randint(2, 3)) if spread and rule.total else [line]

    def shares(self, rule: Rule, line: Event, count: int) -> list[Event]:
        """Copies of `line` with amounts such that any two reach the rule's total, but none does alone."""
        assert rule.total
        field, least, _ = rule.total
        return [self.like(line, **{field: self.rng.randint(least // 2, least - 1)}) for _ in range(count)]

    def approval(self, event: Event) -> Event:
        return self._event("change_approved", {"host": event.fields.host, "covers": event.event_type})

    def like(self, event: Event, **changes: object) -> Event:
        return self._event(event.event_type, event.fields.given | changes)

    def timed(self, events: Sequence[Event]) -> list[Event]:
        seconds = sorted(self.rng.sample(range(3000), len(events)))
        return [at(event, EPOCH + timedelta(seconds=second)) for event, second in zip(events, seconds, strict=True)]

    def value(self, name: str, event_type: EventType) -> Any:
        rng = self.rng
        match name:
            case "host" | "target":
                return rng.choice(self.hosts)
            case "process":
                return rng.choice(get_args(Lolbin if event_type == "lolbin_use" else Program))
            case "signed":
                return rng.random() < 0.5
            case "address":
                return f"{rng.choice(['10.0.0', *NETWORKS])}.{rng.randint(1, 254)}"
            case "count" | "megabytes" | "domain_age_days":
                total = RULE_FOR[event_type].total
                return round((total.least if total else NEW_DOMAIN_DAYS) * 8 ** rng.uniform(-1, 1))
            case _:
                return rng.choice(get_args(get_args(Fields.model_fields[name].annotation)[0]))

    def _until(self, event_type: EventType, is_wanted: Callable[[Event], bool]) -> Event:
        while True:
            fields = {name: self.value(name, event_type) for name in ("host", *FIELDS[event_type])}
            if is_wanted(event := self._event(event_type, fields)) and not any(flaws_in([event])):
                return event

    def _event(self, event_type: EventType, fields: dict[str, Any]) -> Event:
        return Event(event_type=event_type, fields=Fields(**fields), timestamp=EPOCH, log_id=f"e{next(self._ids)}")


def at(event: Event, time: datetime) -> Event:
    return event.model_copy(update={"timestamp": time})
