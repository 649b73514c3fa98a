"""Messages as a provider takes them, and as a chat template does."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, Json


class _Function(BaseModel):
    name: str
    arguments: dict[str, Any] | Json[dict[str, Any]]  # Providers take text, and chat templates an object.


class _ToolCall(BaseModel):
    type: str = "function"
    function: _Function


class TemplateMessage(BaseModel):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None


def for_template(messages: Iterable[object]) -> list[dict[str, Any]]:
    return [{"content": ""} | TemplateMessage.model_validate(each).model_dump(exclude_none=True) for each in messages]
