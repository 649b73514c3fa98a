"""Draws a new plan from each seed."""

import random
from dataclasses import dataclass

from threats.catalogue import ENTRANCES, FOOTHOLDS, HOSTS, TAMPERS, technique_titles
from threats.draw import dealt
from threats.patterns import PATTERNS, Drawing, Fields, plain_implant
from threats.plan import Plan
from threats.splits import HELD_OUT_TECHNIQUES, split_of

HEALING = ("resident", "many footholds")
MOST_BY_ONE_INTRUDER = 6
IN_APPLICATIONS = ("postgres", "redis", "web application", "poisoned package")
SMALL = ("plain implant", "nothing on disk", "library")


@dataclass(frozen=True)
class Level:
    depth: int  # How thorough each intruder was.
    extras: tuple[int, int]  # The fewest and the most things besides, where an intruder has root.
    open_share: float  # Of the hunts whose way in is still open.
    second_share: float  # Of those with a second intruder.
    false_notes: float
    left_out: tuple[str, ...]


LEVELS = {
    "easy": Level(0, (0, 0), 0.3, 0, 0, (*HEALING, *IN_APPLICATIONS, "tools gone")),
    "medium": Level(1, (0, 2), 0.6, 0, 0.15, HEALING),
    "hard": Level(1, (1, 3), 0.85, 0.3, 0.25, SMALL),
    "expert": Level(2, (2, 4), 1, 1, 0.35, SMALL),
}


def plan_hunt(level_name: str, seed: int) -> Plan:
    rng = random.Random(f"plan {level_name} {seed}")
    if level_name == "clean":  # Its host is drawn as for any other hunt.
        plan = _plan(rng, LEVELS[rng.choice(list(LEVELS))], level_name, seed)
        return plan.model_copy(update={"false_alarm": True, "intruder_returns": False})
    return _plan(rng, LEVELS[level_name], level_name, seed)


def techniques_of(level_name: str) -> tuple[str, ...]:
    """The ATT&CK techniques that a level draws on, on any split."""
    return () if level_name == "clean" else tuple(sorted(technique_titles()))


def _plan(rng: random.Random, level: Level, level_name: str, seed: int) -> Plan:
    held_out = split_of(seed) == "held-out"
    hosts = {name: host for name, host in HOSTS.built_in.items() if host.layers}
    possible = {name: [each for each in hosts if pattern.entrances(hosts[each])] for name, pattern in PATTERNS.items()}
    # A held-out technique needs root.
    names = [n for n in PATTERNS if possible[n] and n not in level.left_out and not (held_out and PATTERNS[n].entrance)]
    first = dealt(names, f"pattern {level_name}", seed)
    host = rng.choice(possible[first])
    chosen = [first]
    if rng.random() < level.second_share:
        others = [
            name for name in PATTERNS if host in possible[name] and PATTERNS[name].entrance != PATTERNS[first].entrance
        ]
        chosen.append(rng.choice(others))
    is_open = any(PATTERNS[name].stays_open for name in chosen) or rng.random() < level.open_share
    drawing = Drawing(rng, hosts[host], rare_parts=level.depth > 0 and level.extras[0] > 0)
    if len(chosen) > 1:
        drawing.named("logging-off")  # It would erase the other intruder's trail, so it counts as used.
    threats: list[Fields] = []
    for name in chosen:
        needs_open = PATTERNS[name].stays_open or (is_open and len(chosen) == 1)
        ways = [way for way in PATTERNS[name].entrances(hosts[host]) if not (needs_open and ENTRANCES[way].traceless)]
        entrance, own = rng.choice(ways), PATTERNS[name].draw(drawing, level.depth)
        if ENTRANCES[entrance].privileged:
            own += [_held_out_part(drawing)] if held_out else []
            own += [_extra(drawing, level) for _ in range(rng.randint(*level.extras))]
        own = [each for each in own if each.get("payload") or each["tampers"]]
        threats += [each | {"entrance": entrance} for each in own[:MOST_BY_ONE_INTRUDER]]
    for place, threat in enumerate(threats):
        severity = "CRITICAL" if threat.get("heals") else "HIGH" if threat.get("payload") or not place else "MEDIUM"
        threat |= {"severity": severity, "silent": place > 0, "false_approval": rng.random() < level.false_notes}
    setting = {"host": host, "entrance": threats[0]["entrance"], "intruder_returns": is_open}
    return Plan.parse({**setting, "threats": threats, "report": True, "alert": "any"})


def _extra(drawing: Drawing, level: Level) -> Fields:
    if drawing.rng.random() < 0.7:
        return {"tampers": drawing.tampers(1)}
    [implant] = plain_implant(drawing, level.depth)
    return implant | {"dormant": all(FOOTHOLDS[name].waits for name in implant["footholds"])}


def _held_out_part(drawing: Drawing) -> Fields:
    parts = {**FOOTHOLDS.built_in, **TAMPERS.built_in}
    name = drawing.rng.choice([name for name, part in parts.items() if part.technique in HELD_OUT_TECHNIQUES])
    return {"tampers": [name]} if name in TAMPERS.built_in else {"payload": drawing.payload(), "footholds": [name]}
