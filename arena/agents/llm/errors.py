"""How a model's provider can fail, which is no fault of the model."""

from arena.errors import ArenaError


class ProviderError(ArenaError):
    """This episode cannot go on."""


class ProviderDown(ProviderError):
    """No episode can be played until the user or the provider fixes something."""


class ContextOverflow(ProviderError):
    """The prompt and the room for a reply are more than the provider accepts."""
