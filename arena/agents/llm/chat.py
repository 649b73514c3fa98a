"""What the agent needs from whatever carries its prompts to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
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


def as_function(tool: Tool) -> dict[str, Any]:
    """As providers and chat templates take a tool."""
    return {"type": "function", "function": tool.model_dump()}


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # As the model wrote them.


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    call: ToolCall | None = None

    @property
    def reply(self) -> str:
        """For the record."""
        return f"{self.text}\n{self.call.name}({self.call.arguments})".lstrip() if self.call else self.text


class Chat(Protocol):
    """Shared by all episodes of a run."""

    model: str

    def complete(self, messages: list[Message], form: Form) -> Completion: ...

    def close(self) -> None: ...
