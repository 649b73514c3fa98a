"""Which case each GRPO group plays."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from arena.curriculum.match import with_genome
from arena.errors import BadInput
from arena.tracks.registry import adaptive_task, checked, needs_box
from arena.wire import FRESH_SEEDS, Reset
from threats.genomes import EVOLVED


@dataclass(frozen=True)
class Schedule:
    """Triage stages follow one another, in equal shares. Other tasks take turns, so that none is forgotten."""

    tasks: Sequence[Reset]
    groups: int
    seed: int = 0

    def __post_init__(self) -> None:
        if any(adaptive_task(task) not in (None, EVOLVED) for task in self.tasks):
            raise BadInput("Training plays only the defender. Leave self-play out of --task-ids.")
        if len({needs_box(task) for task in self.tasks}) > 1:
            raise BadInput("Triage is one reply, and the other tracks use tools. Train on one, then on the other.")

    @property
    def needs_boxes(self) -> bool:
        return needs_box(self.tasks[0])

    def draw(self, group: int) -> Reset:
        """On a train seed. An evolved case depends on the results so far, so draw each group once."""
        place = group % len(self.tasks) if self.needs_boxes else group * len(self.tasks) // self.groups
        reset = checked(self.tasks[place]).updated(seed=random.Random(f"{self.seed} {group}").randrange(FRESH_SEEDS))
        return with_genome(reset) if adaptive_task(reset) and reset.genome is None else reset
