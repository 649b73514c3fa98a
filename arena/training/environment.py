"""Episodes as TRL environments. TRL offers every public method but `reset` as a tool, so they have no other."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Literal, Union

from arena.agents.llm.prompts import render
from arena.episode import Episode
from arena.runs.tool_play import call_tool
from arena.wire import Tool

PLAIN_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "null": type(None), "object": dict}


class Environment:
    def __init__(self, start: Callable[[str], Episode], max_completion_length: int) -> None:
        self._start, self._longest = start, max_completion_length

    def reset(self, case: str, **_columns: object) -> str:
        """TRL adds the briefing to the prompt."""
        self.episode = self._start(case)
        return render("briefing", observation=self.episode.observation, forgotten=[])

    def _call(self, name: str, arguments: dict[str, Any]) -> str:
        text = call_tool(self.episode, name, arguments)
        # TRL has no "done". It does end a rollout at a result that is too long, and leaves that result out.
        return text + " 0" * self._longest if self.episode.observation.done else text


def environment_with(tools: Sequence[Tool]) -> type[Environment]:
    return type(Environment.__name__, (Environment,), {tool.name: _method(tool) for tool in tools})


def _method(tool: Tool) -> Callable[..., str]:
    """TRL writes a tool's schema from a signature and a docstring. The episode checks the arguments itself."""

    def method(self: Environment, /, **arguments: Any) -> str:
        return self._call(tool.name, arguments)

    properties, required = tool.parameters.get("properties", {}), tool.parameters.get("required", [])
    parameter = inspect.Parameter
    keywords = [
        parameter(
            name,
            parameter.KEYWORD_ONLY,
            default=parameter.empty if name in required else None,
            annotation=_type(schema),
        )
        for name, schema in properties.items()
    ]
    described = "".join(f"\n    {name}: {schema.get('description', name)}" for name, schema in properties.items())
    method.__name__ = tool.name
    method.__doc__ = tool.description + (f"\n\nArgs:{described}" if described else "")
    method.__annotations__ = {each.name: each.annotation for each in keywords}
    vars(method)["__signature__"] = inspect.Signature([parameter("self", parameter.POSITIONAL_ONLY), *keywords])
    return method


def _type(schema: dict[str, Any]) -> Any:
    if choices := schema.get("enum"):
        return Literal[tuple(choices)]
    if "anyOf" in schema:  # An argument that may be null may also be left out, which says the same more simply.
        return Union[tuple(_type(each) for each in schema["anyOf"] if each != {"type": "null"})]  # noqa: UP007
    return list[_type(schema["items"])] if schema["type"] == "array" else PLAIN_TYPES[schema["type"]]  # type: ignore[misc]
