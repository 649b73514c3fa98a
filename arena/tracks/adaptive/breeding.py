"""One generation from the last."""

import heapq
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from statistics import fmean
from typing import Literal

from arena.tracks.adaptive import elo
from arena.tracks.adaptive.elo import Rating, Traits
from threats.genomes import HuntGenome, SocGenome, hunt, soc

Bred = HuntGenome | SocGenome
Tracks = Literal["both", "host", "soc"]

POPULATION = 48
# Each species keeps its places, so that neither dies out while the agent is far from its level.
PLACES: dict[Tracks, dict[type[Bred], int]] = {
    "both": {HuntGenome: 36, SocGenome: 12},
    "host": {HuntGenome: POPULATION},
    "soc": {SocGenome: POPULATION},
}
ELITE_SHARE, NEWCOMER_SHARE = 1 / 4, 1 / 12
CROSSOVER_SHARE = 0.3
LITTER = 5  # Children tried for each place.
NEIGHBOURS = 5
NOVELTY_WEIGHT, RARITY_WEIGHT = 0.3, 0.1


@dataclass(frozen=True)
class Member:
    genome: Bred
    rating: Rating  # Its own, without its traits'.

    def difficulty(self, traits: Traits) -> float:
        return self.rating.value + traits.points(self.traits)

    @cached_property
    def traits(self) -> frozenset[str]:
        return self.genome.traits

    @cached_property
    def techniques(self) -> frozenset[str]:
        return self.genome.techniques


def first_generation(rng: random.Random, track: Tracks) -> list[Member]:
    members: list[Member] = []
    for species, places in PLACES[track].items():
        drawn: dict[str, Member] = {}
        while len(drawn) < places:
            member = _stranger(species, rng)
            drawn[member.genome.model_dump_json()] = member
        members += drawn.values()
    return members


def next_generation(
    members: Sequence[Member], archive: Sequence[Member], agents: Sequence[float], traits: Traits, rng: random.Random
) -> list[Member]:
    """`agents` are the ratings of those who play, and `archive` holds genomes of earlier generations."""
    chosen: list[Member] = []

    def fitness(member: Member) -> float:
        difficulty = member.difficulty(traits)
        return fmean(elo.fitness(elo.chance(agent, difficulty)) for agent in agents) + 1e-300

    for species in (HuntGenome, SocGenome):
        if kin := [member for member in members if isinstance(member.genome, species)]:
            _renew(kin, [*members, *archive], fitness, chosen, rng)
    return chosen


def _renew(
    kin: list[Member], known: list[Member], fitness: Callable[[Member], float], chosen: list[Member], rng: random.Random
) -> None:
    """Add one species' successors to `chosen`."""
    best = max(map(fitness, kin))

    def appeal(member: Member) -> float:
        """Fitness is taken against the best, or novelty would drown it while the agent is far from them all."""
        return fitness(member) / best + NOVELTY_WEIGHT * novelty(member, known)

    def merit(member: Member) -> float:
        """A technique that the generation still lacks counts too, so that breeding does not narrow the lesson."""
        return appeal(member) + RARITY_WEIGHT * len(member.techniques.difference(*(each.techniques for each in chosen)))

    def add(places: int, candidate: Callable[[], Member]) -> None:
        full = len(chosen) + places
        while len(chosen) < full:
            litter = [candidate() for _ in range(LITTER)]
            if fresh := [each for each in litter if all(each.genome != other.genome for other in chosen)]:
                chosen.append(max(fresh, key=merit))

    elites, newcomers = round(ELITE_SHARE * len(kin)), round(NEWCOMER_SHARE * len(kin))
    chosen += heapq.nlargest(elites, kin, key=fitness)
    add(len(kin) - elites - newcomers, partial(_child, kin, [appeal(member) for member in kin], rng))
    add(newcomers, partial(_stranger, type(kin[0].genome), rng))


def _stranger(species: type[Bred], rng: random.Random) -> Member:
    genome = species.draw(rng)
    return Member(genome, Rating(elo.START + elo.POINTS_PER_COST * (genome.cost - elo.USUAL_COST)))


def _child(members: Sequence[Member], weights: Sequence[float], rng: random.Random) -> Member:
    first, second = rng.choices(members, weights, k=2)
    genome, parents = first.genome, [first]
    if rng.random() < CROSSOVER_SHARE:
        genome, parents = genome.crossed(second.genome, rng), [first, second]  # type: ignore[arg-type]
    for _ in range(rng.randint(1, 3)):
        genome = genome.mutated(rng)
    inherited = fmean(each.rating.value + elo.POINTS_PER_COST * (genome.cost - each.genome.cost) for each in parents)
    return Member(genome, Rating(inherited))


def novelty(member: Member, known: Sequence[Member]) -> float:
    return fmean(heapq.nsmallest(NEIGHBOURS, (_distance(member, other) for other in known if other is not member)))


def diversity(members: Sequence[Member]) -> float:
    return fmean(_distance(*pair) for pair in combinations(members, 2))


def _distance(one: Member, other: Member) -> float:
    return 1 - len(one.traits & other.traits) / len(one.traits | other.traits)


def techniques_of(track: Tracks) -> frozenset[str]:
    """All that genomes can hold."""
    of_soc = frozenset(technique for each in soc.TECHNIQUES.values() for technique in each)
    return {"host": hunt.TECHNIQUES, "soc": of_soc, "both": hunt.TECHNIQUES | of_soc}[track]
