"""What a run's tokens cost, and when it has spent enough."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from arena.agents.base import Usage
from arena.errors import BadInput
from arena.records import EpisodeRecord

MILLION = 1_000_000
DIGITS = 10  # So that ten times $0.10 reaches a limit of $1.


class Price(NamedTuple):
    """In US dollars for a million tokens."""

    prompt: float
    completion: float
    cached: float

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            figures = [float(word.strip().removeprefix("$")) for word in text.split(",")]
        except ValueError:
            figures = []
        if len(figures) not in (2, 3) or not all(0 <= each <= MILLION for each in figures):
            raise BadInput(
                f"Bad price {text[:40]!r}. Give US dollars for a million tokens as IN,OUT or IN,OUT,CACHED, "
                "such as 3,15,0.30."
            )
        prompt, completion, *cached = figures
        if cached and cached[0] > prompt:
            raise BadInput(f"The price {text[:40]} makes cached tokens dearer than others. Its order is IN,OUT,CACHED.")
        return cls(prompt, completion, cached[0] if cached else prompt)

    def cost_of(self, usage: Usage) -> float | None:
        """With no tokens to price, whatever cost was reported stands."""
        if not (usage.prompt_tokens or usage.completion_tokens):
            return usage.cost
        cached = min(usage.cached_tokens, usage.prompt_tokens)
        fresh = usage.prompt_tokens - cached
        return (fresh * self.prompt + cached * self.cached + usage.completion_tokens * self.completion) / MILLION


@dataclass
class Budget:
    """The limit is on the whole run file, so the same command spends nothing more when it is run again."""

    price: Price | None = None
    limit: float | None = None
    spent: float = 0
    _priced: int = 0  # Scored episodes whose cost is known.
    _unpriced: bool = False

    def __post_init__(self) -> None:
        if self.limit is not None and not 0 < self.limit < math.inf:
            raise BadInput(f"--max-cost is in US dollars, and must be more than 0, not {self.limit}.")

    @property
    def per_episode(self) -> float | None:
        return self.spent / self._priced if self._priced else None

    @property
    def used_up(self) -> bool:
        return self.limit is not None and not self.spent < self.limit

    def cost_of(self, record: EpisodeRecord) -> float | None:
        """An episode that was saved before a price was given is priced now."""
        return self.price.cost_of(record) if self.price and record.cost is None else record.cost

    def charge(self, record: EpisodeRecord) -> None:
        cost = self.cost_of(record)
        self.spent = round(self.spent + (cost or 0) + record.replays_cost, DIGITS)
        if cost is not None:
            self._priced += record.score is not None
        else:
            # An error, or a prompt that a filter stopped, may well have used nothing.
            is_silent = record.score is not None and record.refusal is None and not self._priced
            self._unpriced |= is_silent or record.prompt_tokens + record.completion_tokens > 0

    def check(self) -> None:
        if self.limit is not None and self._unpriced:
            fix = "It reports no tokens either, so leave out" if self.price else "Add --price IN,OUT, or leave out"
            raise BadInput(f"The agent reports no cost, so the run cannot keep to a limit. {fix} --max-cost.")

    def has_room_beside(self, under_way: int) -> bool:
        """Each episode under way is expected to cost the mean. Until there is a mean, one is played at a time."""
        if self.limit is None or not under_way:
            return True
        return self.per_episode is not None and self.spent + under_way * self.per_episode < self.limit


def make_budget(price: str | None, max_cost: float | None) -> Budget:
    return Budget(None if price is None else Price.parse(price), max_cost)
