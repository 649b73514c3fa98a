"""The genes of a SOC incident."""

import random
from typing import Literal, Self, get_args

from threats.specs import Spec

Kind = Literal["soc-phishing", "soc-lateral", "soc-ransomware", "soc-insider", "soc-supply-chain", "soc-apt"]
Intel = Literal["telling", "mixed", "blank"]
TECHNIQUES: dict[str, tuple[str, ...]] = {
    "soc-phishing": ("T1566.002", "T1078"),
    "soc-lateral": ("T1110.003", "T1021.004"),
    "soc-ransomware": ("T1486", "T1053"),
    "soc-insider": ("T1567.002", "T1560"),
    "soc-supply-chain": ("T1195.002",),
    "soc-apt": ("T1190", "T1071.004"),
}


class SocGenome(Spec):
    kind: Kind
    reach: Literal[0, 1, 2]  # How far the attack gets.
    decoys: Literal[0, 1, 2, 3]  # Approved work that looks the same.
    noise: Literal[30, 80, 130]  # Records in each log.
    intel: Intel  # What threat intelligence says of the indicators.

    @classmethod
    def draw(cls, rng: random.Random) -> Self:
        return cls(**{name: rng.choice(get_args(gene.annotation)) for name, gene in cls.model_fields.items()})

    def mutated(self, rng: random.Random) -> Self:
        name, gene = rng.choice(list(type(self).model_fields.items()))
        others = [value for value in get_args(gene.annotation) if value != getattr(self, name)]
        return self.model_copy(update={name: rng.choice(others)})

    def crossed(self, other: Self, rng: random.Random) -> Self:
        return self.model_copy(update={name: value for name, value in other if rng.random() < 0.5})

    @property
    def cost(self) -> int:
        """A measure of difficulty, on the same scale as `HuntGenome.cost`."""
        return 3 + get_args(Kind).index(self.kind) + 3 * self.reach + self.decoys + get_args(Intel).index(self.intel)

    @property
    def techniques(self) -> frozenset[str]:
        return frozenset(TECHNIQUES[self.kind])

    @property
    def traits(self) -> frozenset[str]:
        return frozenset({self.kind, *(f"{name} {value}" for name, value in self if name != "kind")})
