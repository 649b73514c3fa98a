"""One scale for agents and genomes: equal ratings mean that the agent solves the case half the time."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, Self

START = 1500.0
POINTS_PER_COST = 25  # A genome's first rating is a guess from its size. Results correct it.
USUAL_COST = 15


class Pace(NamedTuple):
    """How far a wholly unexpected result moves a rating. None ever stops, because the agent may be learning."""

    first: float
    halved_after: int
    least: float


AGENT, GENOME, TRAIT = Pace(100, 20, 24), Pace(60, 5, 20), Pace(500, 8, 50)


@dataclass(frozen=True)
class Rating:
    value: float = 0.0
    games: int = 0

    def moved(self, surprise: float, pace: Pace) -> Self:
        step = max(pace.first / (1 + self.games / pace.halved_after), pace.least)
        return type(self)(self.value + surprise * step, self.games + 1)


class Traits(dict[str, Rating]):
    """What each trait adds to a genome's own rating. A genome is played once or twice, so results must carry over."""

    def after(self, traits: Collection[str], surprise: float) -> Self:
        """A genome's traits share one move. Their mean stays at 0, or large genomes would drift from small ones."""
        moved = self | {trait: self.get(trait, Rating()).moved(surprise / len(traits), TRAIT) for trait in traits}
        mean = fmean([each.value for each in moved.values()], [each.games for each in moved.values()])
        return type(self)({trait: Rating(each.value - mean, each.games) for trait, each in moved.items()})

    def points(self, traits: Iterable[str]) -> float:
        return sum(self[trait].value for trait in sorted(traits) if trait in self)


def chance(agent: float, genome: float) -> float:
    return float(1 / (1 + 10 ** ((genome - agent) / 400)))


def fitness(success: float) -> float:
    """1 at a half, and 0 for a case that is always solved or never."""
    return (4 * success * (1 - success)) ** 2
