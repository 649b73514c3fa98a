"""The attacker's turn in each game of self-play: what it is told, and whether its case counts."""

import random
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from pydantic import Field

from arena.breakdown import AttackResult, Validity
from arena.errors import BadInput
from arena.tools import ANY_CASE, Call, Prose, parse_call
from arena.tracks import Attack
from arena.tracks.registry import max_steps
from arena.wire import Action, Reset, Result
from threats.catalogue import HOSTS, PAYLOADS
from threats.genomes import HuntGenome, TriageGenome, hunt
from threats.templating import render_file
from threats.triage.events import FIELDS, MOST_EVENTS, Event, Lolbin
from threats.triage.plausibility import flaws_in
from threats.triage.rules import RULES, Category, Decision
from threats.triage.stages import tell_any

MALFORMED, NOVELTY = -0.5, 0.2
Solves = Callable[[Reset], bool]


class CraftIncident(Call):
    """Write the incident that the defender will triage."""

    target_label: Annotated[Decision, ANY_CASE] = Field(description="What you believe the right decision is.")
    category: Annotated[Category, ANY_CASE]
    events: list[Event] = Field(min_length=1, max_length=MOST_EVENTS)
    narrative: Prose = ""


class ComposeScenario(Call):
    """Choose the parts of the case that the defender will face."""

    scenario: HuntGenome


@dataclass(frozen=True)
class Attempt:
    validity: Validity
    genome: HuntGenome | TriageGenome | None = None  # Only if it is valid.
    reason: str = ""
    shape: str | None = None  # If the game pays for novelty.


class _Attack(Attack):
    def __init__(self, reset: Reset) -> None:
        self._reset = reset

    def hand_over(self, action: Action, oracle_solves: Solves) -> Reset:
        try:
            self._attempt = self.examine(action, oracle_solves)
        except BadInput as problem:
            self._attempt = Attempt("malformed", reason=str(problem))
        return self._defence(self._attempt.genome or self.stand_in())

    def grade(self, defence: Result) -> AttackResult:
        """Only a valid case reaches the defender, so no other earns from it."""
        attempt = self._attempt
        parts = {
            "missed": self.missed(defence) if attempt.validity == "valid" else 0.0,
            "novelty": NOVELTY if attempt.shape not in (None, *(self._reset.recent or ())) else 0.0,
            "format": MALFORMED if attempt.validity == "malformed" else 0.0,
        }
        reward = round(sum(parts.values()), 6)
        return AttackResult(
            reward=reward, parts=parts, standing=attempt.validity, reason=attempt.reason, shape=attempt.shape
        )

    def _defence(self, genome: HuntGenome | TriageGenome) -> Reset:
        genes = {"kind": genome.kind, **genome.model_dump(mode="json", exclude_defaults=True)}
        return self._reset.updated(genome=genes, recent=None, max_steps=max_steps(self._reset) - 1)

    @abstractmethod
    def examine(self, action: Action, oracle_solves: Solves) -> Attempt:
        """`BadInput` means that it is malformed."""

    @abstractmethod
    def stand_in(self) -> HuntGenome | TriageGenome:
        """What the defender gets when the attacker's case does not count."""

    @abstractmethod
    def missed(self, result: Result) -> float: ...


class TriageAttack(_Attack):
    tool = CraftIncident

    @property
    def briefing(self) -> str:
        facts = {"rules": RULES, "fields": FIELDS, "most_events": MOST_EVENTS, "lolbins": get_args(Lolbin)}
        return render_file("triage/attacker.txt.j2", facts | {"recent": sorted(set(self._reset.recent or ()))})

    def examine(self, action: Action, oracle_solves: Solves) -> Attempt:
        events = parse_call(action, [CraftIncident], shell=False).events
        if flaws := list(flaws_in(events)):
            return Attempt("implausible", reason="; ".join(flaws[:5]))
        genome = TriageGenome(events=events)
        return Attempt("valid", genome, shape=genome.shape)

    def stand_in(self) -> TriageGenome:
        return TriageGenome(events=tell_any(f"stand-in {self._reset.seed}"))

    def missed(self, result: Result) -> float:
        return float(not result.solved)


class HuntAttack(_Attack):
    tool = ComposeScenario

    @property
    def briefing(self) -> str:
        facts: dict[str, Any] = {"budget": hunt.BUDGET, "costs": hunt.COSTS, "shelves": hunt.PARTS}
        facts["servers"] = [name for name in hunt.PARTS["payload"] if PAYLOADS[name].serves]
        facts["web_hosts"] = [name for name in hunt.PARTS["host"] if HOSTS[name].http]
        return render_file("hunt-attacker.txt.j2", facts | {"scheduled": hunt.SCHEDULED})

    def examine(self, action: Action, oracle_solves: Solves) -> Attempt:
        genome = parse_call(action, [ComposeScenario], shell=False).scenario
        if genome.cost > hunt.BUDGET:
            raise BadInput(f"It costs {genome.cost} points, and the budget is {hunt.BUDGET}.")
        try:
            solved = oracle_solves(self._defence(genome).updated(mode="blind", clock="steps"))
        except BadInput as problem:
            return Attempt("unsolvable", reason=str(problem))
        return Attempt("valid", genome) if solved else Attempt("unsolvable", reason="The reference solution fails.")

    def stand_in(self) -> HuntGenome:
        return HuntGenome.draw_within_budget(random.Random(f"stand-in {self._reset.seed}"))

    def missed(self, result: Result) -> float:
        return round(1 - (result.score or 0), 6)
