"""How a turn with a model can fail. A plain `ProviderError` costs one episode."""

from arena.agents.base import ProviderError
from arena.errors import ArenaError


class ProviderDown(ProviderError):
    """No episode can be played until the user or the provider fixes something."""


class ContextOverflow(ProviderError):
    """The prompt is longer than the model accepts."""


class UnusableReply(ArenaError):
    """The model answered with no action, which is its own failure. The message is written for the model."""

    def __init__(self, reason: str, reply: str, prompt_tokens: int, completion_tokens: int) -> None:
        super().__init__(reason)
        self.reply = reply
        self.prompt_tokens = prompt_tokens
        self.completion_tokens = completion_tokens
