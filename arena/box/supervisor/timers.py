"""When a timer unit fires, in ticks since the box started."""

import math
from dataclasses import dataclass

from arena.box.supervisor.times import event, span
from arena.box.supervisor.units import Unit
from threats.machine import MINUTE

MAX_TRIGGERS = 10
_AFTER_BOOT = ("OnBootSec", "OnStartupSec")
_REPEATING = ("OnUnitActiveSec", "OnUnitInactiveSec")
_SPANS = (*_AFTER_BOOT, *_REPEATING, "OnActiveSec")


@dataclass
class Timer:
    origin: int  # The wall clock at tick 0.
    since: int
    is_old: bool  # It was running before the episode, so its turn after the boot is long past.
    last: int | None = None
    due: int | None = None

    def plan(self, unit: Unit, now: int) -> None:
        events = filter(None, map(event, unit.settings.get("OnCalendar", [])[:MAX_TRIGGERS]))
        dates = filter(None, (each.next_after(self.origin + now * MINUTE) for each in events))
        ticks = [(date - self.origin) // MINUTE for date in dates]
        ticks += [(self.since if self.last is None else self.last) + each for each in _ticks(unit, *_REPEATING)]
        ticks += [self.since + each for each in _ticks(unit, "OnActiveSec") if self.since + each > now]
        if self.last is None and not self.is_old and _ticks(unit, *_AFTER_BOOT):
            ticks.append(now + 1)  # A time that has passed fires at once.
        self.due = max(min(ticks), now + 1) if ticks else None


def has_trigger(unit: Unit) -> bool:
    return bool(_ticks(unit, *_SPANS)) or any(map(event, unit.settings.get("OnCalendar", [])[:MAX_TRIGGERS]))


def _ticks(unit: Unit, *keys: str) -> list[int]:
    spans = [span(text) for key in keys for text in unit.settings.get(key, [])[:MAX_TRIGGERS]]
    return [min(max(1, math.ceil(seconds / MINUTE)), 10**8) for seconds in spans if seconds is not None]
