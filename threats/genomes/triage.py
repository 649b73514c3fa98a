"""The events of a triage incident."""

from typing import Literal, Self

from pydantic import Field, model_validator

from threats.specs import Spec
from threats.triage.events import MOST_EVENTS, Event, in_order
from threats.triage.plausibility import flaws_in
from threats.triage.rules import truth_of


class TriageGenome(Spec):
    kind: Literal["triage"] = "triage"
    events: list[Event] = Field(min_length=1, max_length=MOST_EVENTS)

    @model_validator(mode="after")
    def _is_plausible(self) -> Self:
        if flaws := list(flaws_in(self.events)):
            raise ValueError("; ".join(flaws[:5]))
        return self

    @property
    def shape(self) -> str:
        """What novelty is judged by. It is coarse, so that neither new names nor padding make a story new."""
        truth = truth_of(in_order(self.events))
        if truth.rule is None:
            return "harmless"
        return f"approved {truth.rule.category}" if truth.decision == "dismiss" else truth.category

    @property
    def traits(self) -> frozenset[str]:
        types = [event.event_type for event in self.events]
        return frozenset({self.shape, *types, *(["several of a type"] if len(set(types)) < len(types) else [])})
