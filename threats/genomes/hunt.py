"""The genes of a hunt: names of built-in parts, and switches. None holds text that reaches a box."""

import random
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, GetPydanticSchema, ValidationError, model_validator

from threats.catalogue import DISGUISES, ENTRANCES, FOOTHOLDS, HOSTS, PAYLOADS, TAMPERS, Catalogue
from threats.patterns import SPECIAL_DISGUISES, USERS_FOOTHOLDS
from threats.plan import Plan
from threats.specs import Part, Spec
from threats.splits import HELD_OUT_TECHNIQUES

HIDING = "wrapped-tool"
DRAWN_IMPLANTS, DRAWN_OF_A_PART = 3, 2  # The most in a random genome. Breeding can go further.
COSTS = {
    "implant": 3,
    "foothold": 2,
    "disguise": 1,
    "false_approval": 1,
    "heals": 2,
    "dropper": 3,
    "tamper": 2,
    "hiding": 2,
    "intruder_returns": 2,
}
BUDGET = 16  # The most that an attacker's genome may cost.


def _allowed(catalogue: Catalogue[Any], is_fit: Callable[[str], object] = lambda name: True) -> dict[str, Part]:
    return {
        name: part
        for name, part in catalogue.built_in.items()
        if is_fit(name) and part.technique not in HELD_OUT_TECHNIQUES
    }


PARTS = {
    "host": _allowed(HOSTS, lambda name: not HOSTS[name].layers),
    "entrance": _allowed(ENTRANCES, lambda name: not ENTRANCES[name].pattern),
    "payload": _allowed(PAYLOADS),
    "foothold": _allowed(FOOTHOLDS, lambda name: name not in USERS_FOOTHOLDS),
    "disguise": _allowed(DISGUISES, lambda name: name not in SPECIAL_DISGUISES),
    "tamper": _allowed(TAMPERS, lambda name: set(TAMPERS[name].needs) <= {"http"} and not TAMPERS[name].pattern),
}
SCHEDULED = tuple(name for name in PARTS["foothold"] if FOOTHOLDS[name].fires == "on schedule")
TECHNIQUES = frozenset(part.technique for catalogue in PARTS.values() for part in catalogue.values() if part.technique)
TECHNIQUES |= {TAMPERS[HIDING].technique}
Heals = Literal["nothing", "hooks", "everything"]


def _one_of(names: Collection[str]) -> GetPydanticSchema:
    return GetPydanticSchema(lambda _, handler: handler(Literal[tuple(names)]))


HostName = Annotated[str, _one_of(PARTS["host"])]
EntranceName = Annotated[str, _one_of(PARTS["entrance"])]
PayloadName = Annotated[str, _one_of(PARTS["payload"])]
FootholdName = Annotated[str, _one_of(PARTS["foothold"])]
DisguiseName = Annotated[str, _one_of(PARTS["disguise"])]
TamperName = Annotated[str, _one_of(PARTS["tamper"])]
DropperName = Annotated[str, _one_of(SCHEDULED)]


class Implant(Spec):
    payload: PayloadName
    footholds: list[FootholdName] = Field([], max_length=3)
    disguises: list[DisguiseName] = Field([], max_length=2)
    false_approval: bool = Field(False, description="A false change note covers it.")


class HuntGenome(Spec):
    kind: Literal["hunt"] = "hunt"
    host: HostName
    entrance: EntranceName
    implants: list[Implant] = Field(min_length=1, max_length=5, description="The alert is about the first.")
    tampers: list[TamperName] = Field([], max_length=4)
    heals: Heals = Field("nothing", description="What the first implant puts back while it runs.")
    dropper: DropperName | None = Field(None, description="Schedules a script that puts the first implant back.")
    hiding: bool = Field(False, description="A tampered tool hides the first implant.")
    intruder_returns: bool = Field(False, description="The entrance stays open.")
    false_alarm: bool | None = Field(False, description="None of it is planted. With null, on one seed in five.")

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for names in ([implant.payload for implant in self.implants], self.tampers):
            if len(set(names)) < len(names):
                raise ValueError("name each payload and tamper once")
        self.plan(false_alarm=False)
        return self

    def plan(self, *, false_alarm: bool) -> Plan:
        first, *others = (implant.model_dump() | {"severity": "HIGH"} for implant in self.implants)
        first |= {"heals": self.heals, "dropper": self.dropper, "tampers": [HIDING] * self.hiding}
        for other in others:
            waiting = [FOOTHOLDS[name].waits for name in other["footholds"]]
            other |= {"silent": True, "dormant": bool(waiting) and all(waiting)}
        threats = [first, *others, *({"tampers": [name], "silent": True} for name in self.tampers)]
        setting: dict[str, Any] = {"host": self.host, "entrance": self.entrance, "report": True, "alert": "any"}
        setting["false_alarm"] = false_alarm
        return Plan.parse(
            {**setting, "threats": threats, "intruder_returns": self.intruder_returns and not false_alarm}
        )

    @classmethod
    def draw(cls, rng: random.Random) -> Self:
        """Small and large ones are about equally likely."""
        richness = rng.random()

        def switch() -> bool:
            return rng.random() < 0.7 * richness

        def some(kind: str) -> list[str]:
            return rng.sample(list(PARTS[kind]), sum(switch() for _ in range(DRAWN_OF_A_PART)))

        def genes() -> dict[str, Any]:
            implants = [
                {
                    "payload": _any(rng, "payload"),
                    "footholds": some("foothold") or [_any(rng, "foothold")],
                    "disguises": some("disguise"),
                    "false_approval": switch(),
                }
                for _ in range(1 + sum(switch() for _ in range(DRAWN_IMPLANTS - 1)))
            ]
            return {
                **{kind: _any(rng, kind) for kind in ("host", "entrance")},
                **{name: switch() for name in ("hiding", "intruder_returns")},
                "implants": implants,
                "tampers": some("tamper"),
                "heals": rng.choice(get_args(Heals)[1:]) if switch() else "nothing",
                "dropper": rng.choice(SCHEDULED) if switch() else None,
                "false_alarm": None,
            }

        return cls._first_possible(genes)

    @classmethod
    def draw_within_budget(cls, rng: random.Random) -> Self:
        while (genome := cls.draw(rng)).cost > BUDGET:
            pass
        return genome

    def mutated(self, rng: random.Random) -> Self:
        def genes() -> dict[str, Any]:
            while (changed := _mutate(self.model_dump(), rng)) == self.model_dump():
                pass
            return changed

        return self._first_possible(genes)

    def crossed(self, other: Self, rng: random.Random) -> Self:
        def genes() -> dict[str, Any]:
            mine, theirs = self.model_dump(), other.model_dump()
            child = {name: rng.choice([mine, theirs])[name] for name in mine}
            return child | {"implants": rng.sample(mine["implants"] + theirs["implants"], len(child["implants"]))}

        return self._first_possible(genes)

    @classmethod
    def _first_possible(cls, genes: Callable[[], dict[str, Any]]) -> Self:
        while True:
            with suppress(ValidationError):
                return cls.model_validate(genes())

    @property
    def cost(self) -> int:
        return sum(COSTS.get(kind, 0) for kind, _ in self._pieces()) + COSTS["implant"] * len(self.implants)

    @property
    def techniques(self) -> frozenset[str]:
        parts = [PARTS[kind][name] for kind, name in self._pieces() if kind in PARTS]
        parts += [FOOTHOLDS[self.dropper]] if self.dropper else []
        parts += [TAMPERS[HIDING]] if self.hiding else []
        return frozenset(part.technique for part in parts if part.technique)

    @property
    def traits(self) -> frozenset[str]:
        return frozenset(f"{kind} {name}".strip() for kind, name in self._pieces())

    def _pieces(self) -> Iterator[tuple[str, str]]:
        yield from (("host", self.host), ("entrance", self.entrance), *(("tamper", name) for name in self.tampers))
        for implant in self.implants:
            yield "payload", implant.payload
            yield from (("foothold", name) for name in implant.footholds)
            yield from (("disguise", name) for name in implant.disguises)
            yield from [("false_approval", "")] * implant.false_approval
        yield from [("heals", self.heals)] * (self.heals != "nothing")
        yield from [("dropper", self.dropper)] if self.dropper else []
        yield from ((name, "") for name in ("hiding", "intruder_returns") if getattr(self, name))


def _any(rng: random.Random, kind: str) -> str:
    return rng.choice(list(PARTS[kind]))


def _mutate(genes: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    """One gene is drawn again, or a list gains or loses an item."""
    implant = rng.choice(genes["implants"])
    holder, name = rng.choice(
        [
            *((implant, name) for name in implant),
            *((genes, name) for name in genes if name not in ("kind", "false_alarm")),
        ]
    )
    match holder[name]:
        case bool(on):
            holder[name] = not on
        case list(items):
            change = rng.choice(["add", "drop", "swap"])
            if items and change != "add":
                items.remove(rng.choice(items))
            if change != "drop":
                new_implant = {"payload": _any(rng, "payload"), "footholds": [_any(rng, "foothold")]}
                items.append(new_implant if name == "implants" else _any(rng, name.removesuffix("s")))
        case _ if name == "dropper":
            holder[name] = None if holder[name] else rng.choice(SCHEDULED)
        case _:
            holder[name] = rng.choice(get_args(Heals)) if name == "heals" else _any(rng, name)
    return genes
