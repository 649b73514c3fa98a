"""What the agent needs from whatever carries its prompts to a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Protocol, TypedDict

from arena.wire import Tool


class Message(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: NotRequired[list[dict[str, Any]]]
    tool_call_id: NotRequired[str]


@dataclass(frozen=True)
class Form:
    """What the provider is to hold a reply to. By default it is free text."""

    schema: dict[str, Any] | None = None
    tools: Sequence[Tool] = ()
    may_call: bool = True  # Some providers want the tools with any history that holds a call.
    max_tokens: int | None = None  # For a provider that refuses the limit in the options.


def as_function(tool: Tool) -> dict[str, Any]:
    """As providers and chat templates take a tool."""
    return {"type": "function", "function": tool.model_dump()}


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # As the model wrote them.
    extra: dict[str, Any] = field(default_factory=dict)  # What the provider wants back: its id, or a signature.

    def __str__(self) -> str:
        return f"{self.name}({self.arguments})"


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    calls: Sequence[ToolCall] = ()
    extra: dict[str, Any] = field(default_factory=dict)  # The rest of the message, such as its reasoning.
    refusal: str = ""
    malformed: str = ""  # The provider's words, if it could not read what the model wrote.
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    cost: float | None = None
    model: str | None = None

    @property
    def reply(self) -> str:
        """For the record."""
        return "\n".join(filter(None, [self.text, *map(str, self.calls)]))


class Chat(Protocol):
    """Shared by all episodes of a run."""

    model: str

    def complete(self, messages: list[Message], form: Form) -> Completion: ...

    def close(self) -> None: ...
