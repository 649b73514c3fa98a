"""Reading what a provider answers to a chat request, whether that is a completion or an error."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from arena.agents.llm.chat import Completion, ToolCall
from arena.agents.llm.faults import Fault, fault_in_ending, fault_in_error
from arena.agents.llm.usage import read_usage

BAD_REQUEST = 400
BAD_GATEWAY = 502


class _Part(BaseModel):
    type: str = "text"
    text: str = ""
    refusal: str = ""


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None  # Text by the standard, and an object from some servers.


class _ToolCall(BaseModel):
    model_config = ConfigDict(extra="allow")

    function: _Function = _Function()


class _Message(BaseModel):
    model_config = ConfigDict(extra="allow")

    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None
    error: Any = None


class _Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Any = None


@dataclass(frozen=True)
class Answer:
    """Whatever the model or a filter did is a completion."""

    completion: Completion
    model: str | None = None
    from_ollama: bool = False


@dataclass(frozen=True)
class Failure:
    status: int  # A gateway sends 200 first, so this may come from the body.
    words: str
    too_long: bool = False


def read_response(status: int, text: str) -> Answer | Failure:
    try:
        body = json.loads(valid_json(json.loads(text)))
    except (ValueError, RecursionError):
        body = text
    if status >= 300 or (isinstance(body, dict) and body.get("error")):
        return _read_error(status, body)
    try:
        response = _Response.model_validate(body)
    except ValueError:
        return Failure(BAD_GATEWAY, f"That is no chat completion: {text}")
    choice = response.choices[0]
    fault = fault_in_ending(choice.finish_reason or "", choice.native_finish_reason or "")
    if choice.error and fault not in (Fault.MALFORMED, Fault.REFUSAL):
        return _read_error(status, choice.error)
    completion = _completion(choice, fault, response.usage)
    if fault is Fault.PROVIDER or not (choice.finish_reason or fault or completion.reply or completion.refusal):
        return Failure(BAD_GATEWAY, f"The reply broke off, with finish_reason {choice.finish_reason}")
    return Answer(completion, response.model, response.system_fingerprint == "fp_ollama")


def _completion(choice: _Choice, fault: Fault | None, usage: object) -> Completion:
    message = choice.message or _Message()
    parts = message.content if isinstance(message.content, list) else [_Part(text=message.content or "")]
    ending = f"finish_reason {choice.native_finish_reason or choice.finish_reason}"
    refusal = message.refusal or "".join(part.refusal for part in parts)
    return Completion(
        text="".join(part.text for part in parts if part.type == "text"),
        cut_off=fault is Fault.CUT_OFF,
        calls=[_call(call) for call in message.tool_calls or []],
        extra=_extra(message),
        refusal=refusal or (ending if fault is Fault.REFUSAL else ""),
        malformed=ending if fault is Fault.MALFORMED else "",
        **read_usage(usage),
    )


def _call(call: _ToolCall) -> ToolCall:
    arguments = call.function.arguments or {}
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(call.function.name or "", text, _extra(call))


def _extra(part: BaseModel) -> dict[str, Any]:
    """Without nulls and empty lists, which some providers send but do not take."""
    return {name: value for name, value in (part.model_extra or {}).items() if value not in (None, [])}


def _read_error(status: int, body: Any) -> Answer | Failure:
    error = body[0] if isinstance(body, list) and body else body  # Gemini wraps it in a list.
    if isinstance(error, dict) and isinstance(error.get("error"), dict):
        error = error["error"]
    fields = error if isinstance(error, dict) else {}
    words = error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)
    if status < 300 and isinstance(code := fields.get("code"), int) and 400 <= code < 600:
        status = code
    elif status < 300:
        status = BAD_GATEWAY if fault_in_error(BAD_REQUEST, words) is Fault.PROVIDER else BAD_REQUEST
    fault = fault_in_error(status, words)
    message = str(fields.get("message") or words)
    if fault is Fault.REFUSAL:
        return Answer(Completion("", refusal=message))
    if fault is Fault.MALFORMED:
        return Answer(Completion(str(fields.get("failed_generation") or ""), malformed=message))
    return Failure(status, words, too_long=fault is Fault.TOO_LONG)


def valid_json(value: object) -> bytes:
    """A model can write half of a surrogate pair, which no run file could hold."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
