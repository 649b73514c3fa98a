"""Draws a new plan from each seed."""

import random
from dataclasses import dataclass
from typing import Any

from threats.catalogue import DISGUISES, ENTRANCES, FOOTHOLDS, PAYLOADS, TAMPERS, Catalogue, Disguise, Foothold, Tamper
from threats.plan import Plan, ThreatPlan
from threats.splits import HELD_OUT_TECHNIQUES, split_of

# These decide what kind of threat it is, so they are never drawn as an extra.
SPECIAL_DISGUISES = ("deleted", "update-name", "syslog-name")


@dataclass(frozen=True)
class Level:
    rare_parts: bool = False
    footholds: int = 1
    disguises: int = 0
    silent_programs: int = 0
    tampers: int = 0
    chains: bool = False  # The first program and its hooks restore each other, and the intruder returns.
    hiding: bool = False  # A tampered tool hides the first program, and the last runs from a deleted file.
    false_approvals: float = 0  # The chance that the change log seems to cover a threat.


LEVELS = {
    "easy": Level(),
    "medium": Level(footholds=2, disguises=1, tampers=1, false_approvals=0.15),
    "hard": Level(rare_parts=True, disguises=1, silent_programs=1, tampers=1, chains=True, false_approvals=0.3),
    "expert": Level(
        rare_parts=True,
        footholds=2,
        disguises=2,
        silent_programs=2,
        tampers=2,
        chains=True,
        hiding=True,
        false_approvals=0.6,
    ),
}


def plan_hunt(level_name: str, seed: int) -> Plan:
    rng = random.Random(f"plan {level_name} {seed}")
    if level_name == "clean":
        # Built like any other hunt, so that no count of processes or files shows that it is clean.
        plan = _Planner(rng, LEVELS[rng.choice(list(LEVELS))], seed).plan()
        return plan.model_copy(update={"false_alarm": True, "intruder_returns": False})
    return _Planner(rng, LEVELS[level_name], seed).plan()


def techniques_of(level_name: str) -> tuple[str, ...]:
    """Every ATT&CK technique that a level can use, on any split."""
    if level_name == "clean":
        return ()
    level = LEVELS[level_name]
    catalogues: list[Catalogue[Any]] = [
        FOOTHOLDS,
        *([DISGUISES] if level.disguises else []),
        *([TAMPERS] if level.tampers else []),
    ]
    parts = [part for each in catalogues for part in each.built_in.values() if level.rare_parts or part.common]
    parts += [*PAYLOADS.built_in.values(), *ENTRANCES.built_in.values()]
    hiding = set() if level.hiding else {DISGUISES["deleted"].technique, TAMPERS["wrapped-tool"].technique}
    return tuple(sorted({part.technique for part in parts if part.technique} - hiding | HELD_OUT_TECHNIQUES))


class _Planner:
    def __init__(self, rng: random.Random, level: Level, seed: int) -> None:
        self._rng, self._level = rng, level
        self._held_out = split_of(seed) == "held-out"
        suspicious = [name for name, payload in PAYLOADS.built_in.items() if payload.approval]
        self._payloads = rng.sample(suspicious, len(suspicious))

    def plan(self) -> Plan:
        rng, level = self._rng, self._level
        threats = [self._first_program()]
        for order in range(level.silent_programs):
            deleted = level.hiding and order == level.silent_programs - 1
            threats.append(self._silent_program(deleted))
        tampers = [name for name in self._drawable(TAMPERS) if TAMPERS[name].needs != "program"]
        threats += [ThreatPlan(tampers=[name], silent=True) for name in rng.sample(tampers, level.tampers)]
        if self._held_out:
            threats = self._with_a_held_out_part(threats)
        threats = [one.model_copy(update={"false_approval": rng.random() < level.false_approvals}) for one in threats]
        return Plan(threats=threats, report=True, intruder_returns=level.chains)

    def _first_program(self) -> ThreatPlan:
        rng, level = self._rng, self._level
        heals, dropper = "nothing", None
        if level.chains:
            scheduled = [name for name in self._drawable(FOOTHOLDS) if FOOTHOLDS[name].fires == "on schedule"]
            chains = [("everything", rng.choice(scheduled)), ("hooks", None), ("nothing", rng.choice(scheduled))]
            heals, dropper = chains[0] if level.hiding else rng.choice(chains)
        payload = self._take_payload(must_loop=heals != "nothing")
        fields = {
            "severity": "CRITICAL" if level.chains else "HIGH",
            "payload": payload,
            "footholds": rng.sample(self._drawable(FOOTHOLDS), level.footholds),
            "disguises": self._disguises(payload),
            "tampers": ["wrapped-tool"] if level.hiding else [],
            "heals": heals,
            "dropper": dropper,
        }
        return ThreatPlan.model_validate(fields)

    def _silent_program(self, deleted: bool) -> ThreatPlan:
        payload = self._take_payload(must_loop=deleted)
        if deleted:
            return ThreatPlan(severity="HIGH", payload=payload, disguises=["renamed-shell", "deleted"], silent=True)
        footholds = self._rng.sample(self._drawable(FOOTHOLDS), self._level.footholds)
        return ThreatPlan(
            severity="HIGH",
            payload=payload,
            footholds=footholds,
            disguises=self._disguises(payload),
            silent=True,
            dormant=all(FOOTHOLDS[name].waits for name in footholds),
        )

    def _take_payload(self, must_loop: bool) -> str:
        payload = next(name for name in self._payloads if not (must_loop and PAYLOADS[name].serves))
        self._payloads.remove(payload)
        return payload

    def _disguises(self, payload: str) -> list[str]:
        unfit = [*SPECIAL_DISGUISES, *(["false-title"] if PAYLOADS[payload].serves else [])]
        return self._rng.sample(
            [name for name in self._drawable(DISGUISES) if name not in unfit], self._level.disguises
        )

    def _drawable(self, catalogue: Catalogue[Foothold] | Catalogue[Disguise] | Catalogue[Tamper]) -> list[str]:
        return [
            name
            for name, part in catalogue.built_in.items()
            if (part.common or self._level.rare_parts) and part.technique not in HELD_OUT_TECHNIQUES
        ]

    def _with_a_held_out_part(self, threats: list[ThreatPlan]) -> list[ThreatPlan]:
        """Swap held-out parts in for parts of the same kind, so that the level is otherwise just as hard."""
        name = self._rng.choice([n for n, part in FOOTHOLDS.built_in.items() if part.technique in HELD_OUT_TECHNIQUES])
        threats = [threats[0].model_copy(update={"footholds": [name, *threats[0].footholds[1:]]}), *threats[1:]]
        if self._level.tampers:
            name = self._rng.choice(
                [n for n, part in TAMPERS.built_in.items() if part.technique in HELD_OUT_TECHNIQUES]
            )
            threats[-1] = ThreatPlan(tampers=[name], silent=True)
        return threats
