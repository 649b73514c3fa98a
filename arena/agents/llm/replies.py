"""Finding the actions in a model's reply. Only a complete, final answer holds any."""

import json
import re
from contextlib import suppress
from typing import Any

import json_repair
from pydantic_core import from_json

from arena.agents.llm.response import valid_json
from arena.errors import BadInput
from arena.tools import action_for
from arena.wire import Action, Tool

CUT_OFF = "the reply reached its token limit; be brief"
NO_CALL = "the reply calls no tool"
NO_OBJECT = "the call's arguments are not one whole JSON object"
MALFORMED = "the provider could not read the reply"
NO_ACTION = 'the reply holds no JSON object with "command" or "tool"'
UNCLEAR = "the reply holds several actions, and it is not clear which is final; send only that one"

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)"
THINKING_OPENS = re.compile(rf"[<◁]{_TAG}[>▷]|\[THINK]|<\|channel\|?>(?:analysis|thought)|<\|START_THINKING\|>", re.I)
THINKING_ENDS = re.compile(rf"[<\[◁]/{_TAG}[>\]▷]|<\|channel\|>final|<channel\|>|<\|END_THINKING\|>", re.I)
# A brace and a key in any kind of quotes, unlike the braces of awk or find in the prose around it.
OPENING = re.compile(r"\{\s*\W?\w+\W?\s*:")
ACTION_KEY = re.compile(r"""[{,]\s*['"“]?(?:command|tool)['"”]?\s*:""")
NO_PROSE = re.compile(r"(?:[\s,\[\]]|```(?:json)?)*")
DECODER = json.JSONDecoder(strict=False)
# Put after sloppy JSON before it is mended. It ends up inside an object that was never closed.
END_MARK = "\ue000"
MOST_REPAIRS = 8  # Each reads the rest of the reply.


def final_answer(reply: str) -> str:
    """Without the model's thinking. Some chat templates open that for the model, so only its end appears."""
    with suppress(ValueError, RecursionError):
        DECODER.decode(reply)
        return reply  # Any tag in it is inside a string.
    return THINKING_OPENS.split(THINKING_ENDS.split(reply)[-1], maxsplit=1)[0]


def parse_reply(reply: str, *, cut_off: bool = False) -> tuple[Action, str]:
    """For a turn that is one call. If the reply may have been cut off, nothing is mended."""
    return action_in(objects_in(reply, mend=not cut_off)[0])


def objects_in(reply: str, *, mend: bool = True) -> list[dict[str, Any]]:
    """The JSON object of each action, in order, or `BadInput` with words for the model."""
    text = final_answer(reply)
    found: list[dict[str, Any]] = []
    at, last_end, repairs, in_prose = 0, 0, MOST_REPAIRS if mend else 0, False
    while opening := OPENING.search(text, at):
        start = opening.start()
        try:
            value, at = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            actions_left = len(ACTION_KEY.findall(text, start))
            if actions_left and len(found) + actions_left > 1:
                raise BadInput(UNCLEAR) from None
            if not (actions_left and repairs):
                break
            value, at, repairs = _mended(text[start:]), opening.end(), repairs - 1
            if fields := _action_fields(value):
                return [fields]
        if fields := _action_fields(value):
            in_prose |= bool(found) and not NO_PROSE.fullmatch(text, last_end, start)
            found.append(fields)
            last_end = at
    if not found:
        raise BadInput(NO_ACTION)
    if in_prose and any(_given(each) != _given(found[0]) for each in found):  # One may only have been weighed.
        raise BadInput(UNCLEAR)
    return found[-1:] if in_prose else found


def _mended(text: str) -> object:
    """Never what was left open: `rm -r /var/tmp/.x` could have become `rm -r /var`."""
    try:
        mended = json_repair.loads(f'{text}\n"{END_MARK}", "{END_MARK}": 0', stream_stable=True)
        first = mended[0] if isinstance(mended, list) else mended
        whole = END_MARK.encode() not in valid_json(first)
    except Exception:  # No text of the model's may end the episode in an error.
        return None
    if not whole and _action_fields(first):
        raise BadInput("the reply's JSON object is not complete")
    return first


def _action_fields(value: object) -> dict[str, Any] | None:
    if not isinstance(value, dict):
        return None
    if isinstance(action := value.get("action"), dict):  # As `reply_schema` has it.
        value = value | action
    return value if "command" in value or "tool" in value else None


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in Action.model_fields if fields.get(name) not in (None, "")}


def action_in(fields: dict[str, Any]) -> tuple[Action, str]:
    """With its thought."""
    fields = _plain(fields)
    return Action.parse(_given(fields)), str(fields.get("thought") or "")


def arguments_in(text: str) -> dict[str, Any]:
    """Those of a provider's own tool call."""
    try:
        return _plain(DECODER.decode(text))
    except (ValueError, RecursionError):
        raise BadInput(NO_OBJECT) from None


def action_of_call(name: str, arguments: dict[str, Any], tools: list[Tool]) -> Action:
    refuse_tool_as_command(action := action_for(name, _plain(arguments), tools), tools, native=True)
    return action


def _plain(value: object) -> dict[str, Any]:
    """As a run file can hold it. A null is an argument left out, which a strict schema has no other way to say."""
    with suppress(ValueError, TypeError, RecursionError):
        if isinstance(plain := _without_nulls(from_json(valid_json(value), allow_inf_nan=False)), dict):
            return plain
    raise BadInput(NO_OBJECT)


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {name: _without_nulls(part) for name, part in value.items() if part is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def refuse_tool_as_command(action: Action, tools: list[Tool], *, native: bool = False) -> None:
    """Models send `"command": "finish"`, and bash's "command not found" would not tell them what to do instead."""
    for tool in tools:
        if re.match(rf"\s*{re.escape(tool.name)}(?:$|[\s({{])", action.command or ""):
            how = "call it as a tool" if native else f'to call it, send {{"tool": "{tool.name}", "args": {{}}}}'
            raise BadInput(f"{tool.name} is no shell command; {how}")
