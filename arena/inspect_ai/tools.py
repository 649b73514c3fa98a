"""The episode's tools, in the forms that Inspect takes."""

from typing import Any

from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolDef, ToolInfo, ToolParams

from arena.inspect_ai.session import episode_of, in_thread
from arena.runs.tool_play import call_tool
from arena.tools import offered_tools


def offered(state: TaskState) -> list[ToolInfo]:
    """What the model is told."""
    return [
        ToolInfo(name=tool.name, description=tool.description, parameters=ToolParams.model_validate(tool.parameters))
        for tool in offered_tools(episode_of(state).observation)
    ]


def checked_tools(state: TaskState) -> list[ToolDef]:
    """For any solver. Inspect checks each call against its schema before the arena sees it."""
    tools = offered(state)
    for tool in tools:
        for name, parameter in tool.parameters.properties.items():
            parameter.description = parameter.description or name  # Inspect runs no tool that lacks one.
    return [_tool(state, tool.name, tool.description, tool.parameters) for tool in tools]


def unchecked_tool(state: TaskState, name: str) -> ToolDef:
    """Takes any name and arguments to the arena, which forgives more than a schema does and has its own messages."""
    return _tool(state, name, "A call as the model made it.", ToolParams(additionalProperties=True))


def _tool(state: TaskState, name: str, description: str, parameters: ToolParams) -> ToolDef:
    episode = episode_of(state)

    async def execute(**kwargs: Any) -> str:  # Inspect passes arguments on untouched only to this very signature.
        answer = await in_thread(lambda: call_tool(episode, name, kwargs))
        if episode.observation.done:
            state.completed = True  # Ends the loop of Inspect's `generate`.
        return answer

    # The arena has already clipped the output.
    return ToolDef(execute, name=name, description=description, parameters=parameters, max_output=0)
