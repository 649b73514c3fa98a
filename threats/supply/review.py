"""One supply-chain case, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass

from threats.machine import Machine
from threats.scenario import Step
from threats.supply.signals import Attack

CONCISE_STEPS = 20


@dataclass(frozen=True)
class Question:
    message: str
    answer: str
    rivals: tuple[str, ...]  # Wrong answers of the same kind.


@dataclass(frozen=True)
class Review:
    briefing: str
    machine: Machine
    solution: tuple[Step, ...]
    story: str
    attack: Attack
    culprit: str | None
    signals: Mapping[str, tuple[str, ...]]  # The signals present, each with texts that reveal it in an output.
    deciding: frozenset[str]  # Those that a right verdict rests on.
    arguable: frozenset[str]
    questions: tuple[Question, ...]
    carried: Mapping[str, tuple[str, ...]]  # The signals of each package under review.
