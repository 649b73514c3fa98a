"""Which case each GRPO group plays."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from arena.curriculum.match import Match
from arena.curriculum.population import DEFAULT_NAME
from arena.errors import BadInput
from arena.scenarios import needs_box
from arena.wire import FRESH_SEEDS, Reset
from threats.tasks import EVOLVED


@dataclass(frozen=True)
class Schedule:
    """Triage stages follow one another, in equal shares. Other tasks take turns, so that none is forgotten."""

    tasks: Sequence[Reset]
    groups: int
    seed: int = 0

    def __post_init__(self) -> None:
        if any(task.adaptive_task not in (None, EVOLVED) for task in self.tasks):
            raise BadInput("Training plays only the defender. Leave self-play out of --task-ids.")
        if len({needs_box(task) for task in self.tasks}) > 1:
            raise BadInput("Triage is one reply, and the other tracks use tools. Train on one, then on the other.")

    @property
    def needs_boxes(self) -> bool:
        return needs_box(self.tasks[0])

    def draw(self, group: int) -> Reset:
        """On a train seed. An evolved case depends on the results so far, so draw each group once."""
        place = group % len(self.tasks) if self.needs_boxes else group * len(self.tasks) // self.groups
        reset = self.tasks[place].updated(seed=random.Random(f"{self.seed} {group}").randrange(FRESH_SEEDS))
        if reset.adaptive_task:  # Named again, so that each of the group reports its result.
            return Match(reset).reset.updated(curriculum=reset.curriculum or DEFAULT_NAME)
        return reset
