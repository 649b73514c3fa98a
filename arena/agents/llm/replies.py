"""Finding the action in a model's reply, and the JSON Schema that forces a small model to give one."""

import json
import re
from collections.abc import Iterator
from typing import Any

import json_repair

from arena.agents.llm.chat import Completion
from arena.agents.llm.response import valid_json
from arena.errors import BadInput
from arena.tools import action_for
from arena.wire import Action, Tool

# Some chat templates open the block for the model, so only its end appears.
THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
# A brace and a key in any kind of quotes, unlike the braces of awk or find in the prose around it.
OPENING = re.compile(r"\{\s*\W?\w+\W?\s*:")
DECODER = json.JSONDecoder(strict=False)


def parse_reply(reply: str, *, cut_off: bool = False) -> tuple[Action, str]:
    """The first action in the reply and its thought, or `BadInput` with words for the model."""
    text = THINKING.sub("", reply)
    try:
        fields = next(filter(_is_action, _objects(text, repair=not cut_off)), None)
        fields = json.loads(valid_json(fields))
    except RecursionError:
        fields = None
    if fields is None:
        if cut_off:
            raise BadInput("the reply reached its token limit before the JSON object was complete; be brief")
        raise BadInput('the reply holds no JSON object with "command" or "tool"')
    given = {name: fields[name] for name in Action.model_fields if fields.get(name) not in (None, "")}
    return Action.parse(given), str(fields.get("thought") or "")


def parse_native(completion: Completion, tools: list[Tool]) -> tuple[Action, str]:
    """The same, from the provider's own tool call."""
    if completion.call is None:
        raise BadInput(
            "the reply reached its token limit; be brief" if completion.cut_off else "the reply calls no tool"
        )
    try:
        arguments = json.loads(valid_json(DECODER.decode(completion.call.arguments)))
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise BadInput("the call's arguments are not one whole JSON object")
    return action_of_call(completion.call.name, arguments, tools), THINKING.sub("", completion.text).strip()


def action_of_call(name: str, arguments: dict[str, Any], tools: list[Tool]) -> Action:
    refuse_tool_as_command(action := action_for(name, arguments, tools), tools, native=True)
    return action


def _objects(text: str, *, repair: bool) -> Iterator[object]:
    for start in OPENING.finditer(text):
        try:
            yield DECODER.raw_decode(text, start.start())[0]
        except ValueError:
            # Never mend a reply that was cut off: `rm -r /var/tmp/.x` could become `rm -r /var`.
            if not repair:
                return
            repaired = json_repair.loads(text[start.start() :])
            yield from repaired if isinstance(repaired, list) else [repaired]


def _is_action(found: object) -> bool:
    return isinstance(found, dict) and ("command" in found or "tool" in found)


def refuse_tool_as_command(action: Action, tools: list[Tool], *, native: bool = False) -> None:
    """Models send `"command": "finish"`, and bash's "command not found" would not tell them what to do instead."""
    for tool in tools:
        if re.match(rf"\s*{re.escape(tool.name)}(?:$|[\s({{])", action.command or ""):
            how = "call it as a tool" if native else f'to call it, send {{"tool": "{tool.name}", "args": {{}}}}'
            raise BadInput(f"{tool.name} is no shell command; {how}")


def reply_schema(tools: list[Tool], *, thought: bool, shell: bool = True) -> dict[str, Any]:
    # The thought comes first so that the model writes it before it chooses.
    lead = {"thought": {"type": "string"}} if thought else {}
    shapes: list[dict[str, Any]] = [{"command": {"type": "string", "minLength": 1}}] if shell else []
    definitions: dict[str, Any] = {}
    for tool in tools:
        args = {"type": "object", "additionalProperties": False, **_without_size_limits(tool.parameters)}
        definitions |= args.pop("$defs", {})  # References are resolved from the root.
        shapes.append({"tool": {"enum": [tool.name]}, "args": args})
    choices = [
        {"type": "object", "properties": lead | shape, "required": [*lead, *shape], "additionalProperties": False}
        for shape in shapes
    ]
    return {"type": "object", "anyOf": choices, "$defs": definitions}


def _without_size_limits(schema: Any) -> Any:
    """llama.cpp cannot make a grammar of large ones, and then forces nothing at all. The episode still checks them."""
    if isinstance(schema, dict):
        return {key: _without_size_limits(part) for key, part in schema.items() if key not in ("maxLength", "maxItems")}
    return [_without_size_limits(part) for part in schema] if isinstance(schema, list) else schema
