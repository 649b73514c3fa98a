"""The JSON Schema that forces a reply to be an action, within the rules of OpenAI's strict mode."""

from typing import Any

from arena.wire import Tool

# Strict mode takes no default. llama.cpp cannot make a grammar of a large size limit, and then forces nothing at all.
# The episode still applies them.
LEFT_OUT = ("default", "maxLength", "maxItems")
NULL = {"type": "null"}


def reply_schema(tools: list[Tool], *, thought: bool, shell: bool = True) -> dict[str, Any]:
    """The root may not be a choice, so the action lies one level down."""
    choices = [_object({"command": {"type": "string", "minLength": 1}})] if shell else []
    definitions: dict[str, Any] = {}
    for tool in tools:
        args = _strict({"properties": {}, **tool.parameters})
        definitions |= args.pop("$defs", {})  # References are resolved from the root.
        choices.append(_object({"tool": {"type": "string", "enum": [tool.name]}, "args": args}))
    # The thought comes first so that the model writes it before it chooses.
    lead = {"thought": {"type": "string"}} if thought else {}
    return _object(lead | {"action": {"anyOf": choices}}) | {"$defs": definitions}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """Every property must be required, so an optional one becomes one that may be null."""
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    strict = {key: part for key, part in schema.items() if key not in LEFT_OUT}
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "anyOf" in schema:
        strict["anyOf"] = list(map(_strict, schema["anyOf"]))
    if "$defs" in schema:
        strict["$defs"] = {name: _strict(part) for name, part in schema["$defs"].items()}
    if "properties" in schema:
        parts = {name: _strict(part) for name, part in schema["properties"].items()}
        required = schema.get("required", [])
        strict |= _object({name: part if name in required else _or_null(part) for name, part in parts.items()})
    return strict


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return schema if NULL in schema.get("anyOf", []) else {"anyOf": [schema, NULL]}
