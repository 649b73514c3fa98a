"""What an agent is to the episode loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from arena.wire import FINISH, Action, Observation, Reset

TOKENS = ("prompt_tokens", "completion_tokens", "cached_tokens", "reasoning_tokens")


@dataclass(frozen=True, kw_only=True)
class Reply:
    """What a model wrote, and what that cost."""

    reply: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0  # Of the prompt's.
    reasoning_tokens: int = 0  # Of the completion's.
    cost: float | None = None  # In US dollars.
    model: str | None = None  # As its provider names it.


@dataclass(frozen=True)
class Turn(Reply):
    """An action, and how the agent came to it."""

    action: Action
    thought: str = ""


@dataclass(frozen=True)
class BadReply(Reply):
    """A reply with no usable action in it. The reason is written for the model."""

    reason: str


@dataclass(frozen=True)
class Refusal(BadReply):
    """The model, or its provider's filter, declines the task. The episode is scored as it stands."""


class Usage(Protocol):
    @property
    def prompt_tokens(self) -> int: ...

    @property
    def completion_tokens(self) -> int: ...

    @property
    def cached_tokens(self) -> int: ...

    @property
    def reasoning_tokens(self) -> int: ...

    @property
    def cost(self) -> float | None: ...


def total_usage(parts: Sequence[Usage]) -> dict[str, Any]:
    """The cost is None unless some part gave one."""
    costs = [each.cost for each in parts if each.cost is not None]
    tokens = {kind: sum(getattr(each, kind) for each in parts) for kind in TOKENS}
    return tokens | {"cost": sum(costs) if costs else None}


class Agent(Protocol):
    """Plays one episode. If an action is turned down, the next observation's `stderr` says why."""

    def act(self, observation: Observation) -> Action | Turn | BadReply: ...


MakeAgent = Callable[[Reset], Agent]


class Idle:
    """The floor that any score must be read against."""

    def act(self, observation: Observation) -> Action:
        return FINISH
