"""What every agent looks like to the episode loop."""

from dataclasses import dataclass
from typing import Protocol

from arena.errors import ArenaError
from arena.wire import Action, Observation

FINISH = Action(tool="finish")


class ProviderError(ArenaError):
    """The model's provider failed, which is no fault of the agent."""


@dataclass(frozen=True)
class Turn:
    """An action, and how the agent came to it."""

    action: Action
    thought: str = ""
    reply: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Agent(Protocol):
    """Plays one episode. Make a new one for the next."""

    def act(self, observation: Observation) -> Turn: ...
