"""The attacker's turn in each game of self-play: what it is told, and whether its case counts."""

import random
from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, get_args

from pydantic import Field

from arena.agents.oracle import Oracle
from arena.errors import BadInput, BoxError
from arena.rounds.defence import open_defence
from arena.tools import ANY_CASE, Call, Prose, parse_only_call
from arena.wire import Action, Reset, Result
from grader.attack import Standing
from threats.catalogue import HOSTS, PAYLOADS
from threats.genomes import HuntGenome, TriageGenome, hunt
from threats.tasks import SELFPLAY_HUNT, SELFPLAY_TRIAGE
from threats.templating import render_file
from threats.triage.events import FIELDS, MOST_EVENTS, Event, Lolbin
from threats.triage.plausibility import flaws_in
from threats.triage.rules import RULES, Category, Decision
from threats.triage.stages import tell_any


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
    standing: Standing
    genome: HuntGenome | TriageGenome | None = None  # Only if it is valid.
    reason: str = ""
    shape: str | None = None  # If the game pays for novelty.


class Attack(ABC):
    call: ClassVar[type[Call]]

    def __init__(self, reset: Reset) -> None:
        self._reset = reset

    @abstractmethod
    def briefing(self) -> str: ...

    @abstractmethod
    def examine(self, action: Action) -> Attempt:
        """`BadInput` means that it is malformed."""

    @abstractmethod
    def stand_in(self) -> HuntGenome | TriageGenome:
        """What the defender gets when the attacker's case does not count."""

    @abstractmethod
    def missed(self, result: Result) -> float: ...


class TriageAttack(Attack):
    call = CraftIncident

    def briefing(self) -> str:
        facts = {"rules": RULES, "fields": FIELDS, "most_events": MOST_EVENTS, "lolbins": get_args(Lolbin)}
        return render_file("triage/attacker.txt.j2", facts | {"recent": sorted(set(self._reset.recent or ()))})

    def examine(self, action: Action) -> Attempt:
        events = parse_only_call(action, CraftIncident).events
        if flaws := list(flaws_in(events)):
            return Attempt("implausible", reason="; ".join(flaws[:5]))
        genome = TriageGenome(events=events)
        return Attempt("valid", genome, shape=genome.shape)

    def stand_in(self) -> TriageGenome:
        return TriageGenome(events=tell_any(f"stand-in {self._reset.seed}"))

    def missed(self, result: Result) -> float:
        return float(not result.solved)


class HuntAttack(Attack):
    call = ComposeScenario

    def briefing(self) -> str:
        facts: dict[str, Any] = {"budget": hunt.BUDGET, "costs": hunt.COSTS, "shelves": hunt.PARTS}
        facts["servers"] = [name for name in hunt.PARTS["payload"] if PAYLOADS[name].serves]
        facts["web_hosts"] = [name for name in hunt.PARTS["host"] if HOSTS[name].http]
        return render_file("hunt-attacker.txt.j2", facts | {"scheduled": hunt.SCHEDULED})

    def examine(self, action: Action) -> Attempt:
        genome = parse_only_call(action, ComposeScenario).scenario
        if genome.cost > hunt.BUDGET:
            raise BadInput(f"It costs {genome.cost} points, and the budget is {hunt.BUDGET}.")
        trial = Reset(task_id=SELFPLAY_HUNT, seed=self._reset.seed, mode="blind", genome=genome.model_dump())
        try:
            solved = _oracle_solves(trial.updated(max_steps=self._reset.max_steps - 1))
        except BadInput as problem:
            return Attempt("unsolvable", reason=str(problem))
        return Attempt("valid", genome) if solved else Attempt("unsolvable", reason="The reference solution fails.")

    def stand_in(self) -> HuntGenome:
        return HuntGenome.draw_within_budget(random.Random(f"stand-in {self._reset.seed}"))

    def missed(self, result: Result) -> float:
        return round(1 - (result.score or 0), 6)


def _oracle_solves(reset: Reset) -> bool:
    oracle = Oracle(reset)
    with closing(open_defence(reset)) as trial:
        while (result := trial.observation.result) is None:
            trial.step(oracle.act(trial.observation).action)
    if result.score is None:
        raise BoxError(trial.observation.stderr)
    return result.solved


ATTACKS: dict[str, type[Attack]] = {SELFPLAY_TRIAGE: TriageAttack, SELFPLAY_HUNT: HuntAttack}
