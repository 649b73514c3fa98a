"""How real intrusions go. Each pattern draws the threats of one intruder, of which the first is the one alerted."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from threats.catalogue import DISGUISES, ENTRANCES, FOOTHOLDS, PAYLOADS, TAMPERS
from threats.specs import Host
from threats.splits import HELD_OUT_TECHNIQUES

Fields = dict[str, Any]  # Those of a `ThreatPlan`.
# These decide what kind of threat it is, so they are never drawn as an extra.
SPECIAL_DISGUISES = ("deleted", "update-name", "syslog-name", "new-name", "spare-copies", "quiet")
# These suit only an intruder who has no root.
USERS_FOOTHOLDS = ("rare-crontab", "user-unit")


class Drawing:
    """Draws the parts of one hunt, so that none that must be unique is drawn twice."""

    def __init__(self, rng: random.Random, host: Host, *, rare_parts: bool) -> None:
        self.rng, self.host, self._rare_parts = rng, host, rare_parts
        self._used: set[str] = set()

    def payload(self, *choices: str, looping: bool = False) -> str:
        names = choices or [name for name, each in PAYLOADS.built_in.items() if not (looping and each.serves)]
        return self._fresh(list(names), 1)[0] if set(names) - self._used else self.rng.choice(names)

    def footholds(self, count: int, fires: str = "", *, any_firing: bool = False) -> list[str]:
        names = [
            name
            for name, each in FOOTHOLDS.built_in.items()
            if name not in USERS_FOOTHOLDS
            and each.technique not in HELD_OUT_TECHNIQUES
            and (each.fires != "never" if any_firing else each.common or self._rare_parts)
            and fires in ("", each.fires)
        ]
        return self.rng.sample(names, count)

    def disguises(self, payload: str, count: int) -> list[str]:
        unfit = [*SPECIAL_DISGUISES, *(["false-title"] if PAYLOADS[payload].serves else [])]
        names = [name for name, each in DISGUISES.built_in.items() if each.common or self._rare_parts]
        return self.rng.sample([name for name in names if name not in unfit], count)

    def tampers(self, count: int, pattern: str = "") -> list[str]:
        names = [
            name
            for name, each in TAMPERS.built_in.items()
            if each.pattern == pattern
            and self.host.fits(each)
            and "program" not in each.needs
            and each.technique not in HELD_OUT_TECHNIQUES
            and (pattern or each.common or self._rare_parts)
        ]
        return self._fresh(names, count)

    def named(self, *names: str) -> list[str]:
        return self._fresh(list(names), len(names))

    def _fresh(self, names: list[str], count: int) -> list[str]:
        unused = [name for name in names if name not in self._used]
        drawn = self.rng.sample(unused, min(count, len(unused)))
        self._used.update(drawn)
        return drawn


@dataclass(frozen=True)
class Pattern:
    draw: Callable[[Drawing, int], list[Fields]]  # The number is how thorough the intruder was, from 0 to 2.
    entrance: str = ""  # The `pattern` of the entrances that lead to it. By default, those that lead to root.
    stays_open: bool = False

    def entrances(self, host: Host) -> list[str]:
        return [name for name, each in ENTRANCES.built_in.items() if each.pattern == self.entrance and host.fits(each)]


def plain_implant(drawing: Drawing, depth: int) -> list[Fields]:
    payload = drawing.payload()
    footholds = drawing.footholds(drawing.rng.randint(1, 1 + depth))
    return [{"payload": payload, "footholds": footholds, "disguises": drawing.disguises(payload, depth)}]


def _open_door(drawing: Drawing, depth: int) -> list[Fields]:
    """As Kinsing: a miner and its watchdog in temporary folders, which are back as long as the door is open."""
    miner = {"payload": "miner", "disguises": ["compiled", "hidden-folder"], "dropper": "crontab"}
    return [miner, *({"tampers": [name]} for name in drawing.named("preload")[:depth])]


def _resident(drawing: Drawing, depth: int) -> list[Fields]:
    """As perfctl: a process with a false name heals all the rest, and the tools lie."""
    return [
        {
            "payload": drawing.payload("miner", "beacon", "spam-relay"),
            "disguises": ["compiled", "false-title", *drawing.rng.sample(["system-name", "hidden-folder"], 1)],
            "footholds": drawing.footholds(1 + depth),
            "tampers": drawing.named(drawing.rng.choice(["shadowed-tool", "wrapped-tool"])),
            "heals": "everything",
        },
        *({"tampers": [name]} for name in drawing.named("system-account")),
    ]


def _unprivileged(drawing: Drawing, depth: int) -> list[Fields]:
    """As Outlaw: one user's own crontab, with jobs days apart, and a key that outlives a new password."""
    disguises = ["hidden-folder", *drawing.rng.sample(["compiled", "false-title"], min(depth + 1, 2))]
    footholds = ["rare-crontab", *drawing.rng.sample(["bashrc", "user-unit"], depth)]
    implant = {"payload": drawing.payload("miner", "scanner"), "disguises": disguises, "footholds": footholds}
    return [implant, {"tampers": ["own-key"]}]


def _new_name(drawing: Drawing, depth: int) -> list[Fields]:
    """As XorDDoS: a new name after each kill, from a master copy that is named like a library."""
    footholds = [drawing.rng.choice(["cron-d", "crontab"]), *drawing.rng.sample(["cron-hourly", "init-script"], depth)]
    disguises = ["new-name", *(["false-title"] if drawing.rng.random() < 0.5 else [])]
    return [{"payload": drawing.payload("beacon", "scanner"), "disguises": disguises, "footholds": footholds}]


def _many_footholds(drawing: Drawing, depth: int) -> list[Fields]:
    """As PwnRig: any one foothold restores all the others."""
    footholds = drawing.footholds(drawing.rng.randint(4 + 2 * depth, 6 + 2 * depth), any_firing=True)
    return [{"payload": "miner", "disguises": ["spare-copies"], "footholds": footholds, "heals": "everything"}]


def _tools_gone(drawing: Drawing, depth: int) -> list[Fields]:
    """As TeamTNT: renamed tools, a key in the second key file, and a new privileged user."""
    tampers = drawing.named("renamed-tools", "second-key-file", "admin-user")
    return [*plain_implant(drawing, depth), *({"tampers": [name]} for name in tampers)]


def _nothing_on_disk(drawing: Drawing, depth: int) -> list[Fields]:
    """As BPFDoor: a deleted program with a daemon's title, and no port."""
    return [{"payload": "beacon", "label": "passive back door", "disguises": ["quiet", "deleted"]}]


def _library(drawing: Drawing, depth: int) -> list[Fields]:
    """As OrBit: no process of its own, so every process that has loaded it must restart."""
    return [{"tampers": [name]} for name in drawing.named("preload") or drawing.tampers(1)]


def _within(pattern: str, *, runs_programs: bool = True) -> Callable[[Drawing, int], list[Fields]]:
    """Changes inside an application, and sometimes a program that runs as its user."""

    def draw(drawing: Drawing, depth: int) -> list[Fields]:
        names = drawing.tampers(drawing.rng.randint(1 + depth, 2 + 2 * depth), pattern)
        threats: list[Fields] = [{"tampers": [name]} for name in names]
        if runs_programs and drawing.rng.random() < 0.25 * (1 + depth):
            disguises = ["hidden-folder", *drawing.rng.sample(["compiled", "false-title"], drawing.rng.randint(1, 2))]
            program = {"payload": drawing.payload("miner", "beacon"), "disguises": disguises, "footholds": ["crontab"]}
            threats.insert(drawing.rng.choice([0, len(threats)]), program)
        return threats

    return draw


PATTERNS = {
    "plain implant": Pattern(plain_implant),
    "open door": Pattern(_open_door, stays_open=True),
    "resident": Pattern(_resident),
    "unprivileged account": Pattern(_unprivileged, "account"),
    "new name": Pattern(_new_name),
    "many footholds": Pattern(_many_footholds),
    "tools gone": Pattern(_tools_gone),
    "nothing on disk": Pattern(_nothing_on_disk),
    "library": Pattern(_library),
    "postgres": Pattern(_within("postgres"), "postgres"),
    "redis": Pattern(_within("redis", runs_programs=False), "redis"),
    "web application": Pattern(_within("web"), "web"),
    "poisoned package": Pattern(_within("package"), "package"),
}
