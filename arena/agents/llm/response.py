"""The parts of a chat completion response that the agent uses."""

import json
from typing import Any

from pydantic import BaseModel, Field

from arena.agents.llm.chat import Completion, ToolCall


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None  # Text by the standard, and an object from some servers.


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_completion(body: bytes) -> Completion | None:
    """None when the body is something else."""
    try:
        response = _Response.model_validate_json(valid_json(json.loads(body.decode(errors="replace"))))
    except ValueError:
        return None
    choice, usage = response.choices[0], response.usage or _Usage()
    content = choice.message.content or ""
    return Completion(
        text=content if isinstance(content, str) else "".join(part.text for part in content if part.type == "text"),
        cut_off=choice.finish_reason == "length",
        prompt_tokens=usage.prompt_tokens or 0,
        completion_tokens=usage.completion_tokens or 0,
        call=_call(choice.message.tool_calls[0].function) if choice.message.tool_calls else None,
    )


def _call(function: _Function) -> ToolCall:
    arguments = function.arguments or {}
    return ToolCall(function.name, arguments if isinstance(arguments, str) else json.dumps(arguments))


def valid_json(value: object) -> bytes:
    """A model can write half of a surrogate pair, which no run file could hold."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
