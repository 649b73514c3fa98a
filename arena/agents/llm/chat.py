"""What the agent needs from whatever carries its prompts to a model."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypedDict


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Chat(Protocol):
    """Shared by all episodes of a run."""

    model: str

    def complete(self, messages: list[Message], schema: dict[str, Any] | None) -> Completion: ...

    def close(self) -> None: ...
