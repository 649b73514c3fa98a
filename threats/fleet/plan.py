"""What decides a fleet's case: its size and its intruders. A task and a seed give one, and so does a user's file."""

import random
from dataclasses import dataclass
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from threats.draw import dealt
from threats.errors import BadScenario, invalid
from threats.specs import AS_LIST, Spec
from threats.splits import split_of

FIELD = "fleet"  # A scenario that has it is a fleet's.
Size = Literal["small", "medium", "large"]
Entrance = Literal[
    "guessed-password", "stolen-key", "shop-upload", "phished-workstation", "breached-vendor", "leaked-key"
]
Mood = Literal["hasty", "stubborn", "patient"]
Kind = Literal[
    "implant",
    "sleeper",
    "fileless",
    "own-key",
    "ssh-key",
    "second-key-file",
    "system-account",
    "admin-user",
    "key-folder",
    "job-line",
    "database-role",
    "web-shell",
    "managed-key",
    "released-shell",
    "code-line",
    "rare-hook",
]
SIZES: tuple[Size, ...] = get_args(Size)
# Only held-out seeds use these, and each uses the hook.
HELD_OUT_ENTRANCE: Entrance = "leaked-key"
HELD_OUT_KIND: Kind = "rare-hook"
USUAL_KINDS: list[Kind] = [kind for kind in get_args(Kind) if kind != HELD_OUT_KIND]
REACH: dict[Size, tuple[int, int]] = {"small": (2, 2), "medium": (3, 4), "large": (5, 8)}
INTRUDERS: dict[Size, tuple[int, ...]] = {
    "small": (0, 1, 1, 1, 1, 1, 1, 1),
    "medium": (0, 1, 1, 1, 1, 1, 2, 2),
    "large": (0, 1, 1, 2, 2, 2, 2, 2),
}
_ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


@dataclass(frozen=True)
class Temperament:
    pace: tuple[int, int]  # Minutes between two acts.
    hides_for: tuple[int, int]  # Minutes of silence after it has lost a door.
    returns_after: tuple[int, int]  # Minutes until it tries another address, when no door opens.
    backdoors: tuple[int, int]  # On each host.
    disguises: tuple[str, ...]
    is_noisy: bool = False  # It leaves its commands in shell histories, and what it copies in /tmp.
    hides_times: bool = False  # It sets its files' dates back, and puts its lines among older ones.
    wipes_logs: bool = False


TEMPERAMENTS: dict[Mood, Temperament] = {
    "hasty": Temperament((4, 6), (0, 0), (3, 6), (1, 2), ("hidden-folder", "update-name"), is_noisy=True),
    "stubborn": Temperament(
        (6, 9), (0, 0), (4, 9), (2, 3), ("false-title", "system-name", "encoded"), hides_times=True
    ),
    "patient": Temperament(
        (7, 11), (15, 35), (10, 25), (1, 2), ("system-name", "compiled"), hides_times=True, wipes_logs=True
    ),
}


class IntruderPlan(Spec):
    entrance: Annotated[Entrance, _ANY_CASE]
    temperament: Annotated[Mood, _ANY_CASE] = "stubborn"
    goal: Annotated[Literal["records", "mining"], _ANY_CASE] = "records"
    reach: int = Field(2, ge=1, le=12)  # The hosts that it holds when the episode begins.
    backdoors: Annotated[list[Annotated[Kind, _ANY_CASE]], AS_LIST, Field(min_length=1)] = USUAL_KINDS


class FleetPlan(Spec):
    size: Annotated[Size, _ANY_CASE] = "small"
    intruders: Annotated[list[IntruderPlan], AS_LIST, Field(max_length=2)] = Field([])

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        entrances = [each.entrance for each in self.intruders]
        if len(set(entrances)) < len(entrances):
            raise ValueError("two intruders have the same entrance; give each its own")
        if self.size == "small" and {"phished-workstation", "breached-vendor"}.intersection(entrances):
            raise ValueError("a small fleet has no workstation or vendor; choose another entrance, or size: medium")
        if sum(each.goal == "records" for each in self.intruders) > 1:
            raise ValueError("only one intruder can be after the records; give the other goal: mining")
        return self

    @classmethod
    def parse(cls, scenario: dict[str, object]) -> Self:
        if others := sorted(map(str, scenario.keys() - {FIELD})):
            raise BadScenario(f"{others[0][:40]} is for a single host; a fleet's scenario has only {FIELD}")
        try:
            return cls.model_validate(scenario[FIELD])
        except ValidationError as error:
            raise invalid(error, {"": cls, "intruders": IntruderPlan}, (FIELD,)) from None


def plan_fleet(size: Size, seed: int) -> FleetPlan:
    """Of eight seeds, one has no intruder. The larger the fleet, the more have a second one."""
    rng, is_held_out = random.Random(f"fleet plan {size} {seed}"), split_of(seed) == "held-out"
    count = dealt(INTRUDERS[size], f"fleet intruders {size}", seed)
    entrances: list[Entrance] = ["guessed-password", "stolen-key", "shop-upload"]
    entrances += [] if size == "small" else ["phished-workstation", "breached-vendor"]
    first = HELD_OUT_ENTRANCE if is_held_out and seed % 2 else dealt(entrances, f"fleet entrance {size}", seed)
    intruders = [
        IntruderPlan(
            entrance=first,
            temperament=dealt(list(TEMPERAMENTS), f"fleet temperament {size}", seed),
            reach=rng.randint(*REACH[size]),
            backdoors=[*USUAL_KINDS, HELD_OUT_KIND] if is_held_out else USUAL_KINDS,
        ),
        IntruderPlan(
            entrance=rng.choice([each for each in entrances if each != first]),
            temperament=rng.choice(list(TEMPERAMENTS)),
            goal="mining",
            reach=1 if size == "medium" else 3,
        ),
    ]
    return FleetPlan(size=size, intruders=intruders[:count])
