"""Tools are models of their arguments. The class's name and docstring are the tool's."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BeforeValidator, Field, StringConstraints
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema

from arena.errors import BadInput
from arena.wire import DEFAULT_TIMEOUT_S, MAX_COMMAND_CHARS, MAX_TIMEOUT_S, Action, Observation, Request, Tool

ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Prose = Annotated[str, StringConstraints(max_length=10_000)]


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class Call(Request):
    ends_episode: ClassVar[bool] = False

    @classmethod
    def tool_name(cls) -> str:
        return to_snake(cls.__name__)

    @classmethod
    @cache
    def describe(cls) -> Tool:
        schema = cls.model_json_schema(schema_generator=_Untitled)
        parameters = {key: part for key, part in schema.items() if key not in ("title", "description")}
        return Tool(name=cls.tool_name(), description=" ".join((cls.__doc__ or "").split()), parameters=parameters)


C = TypeVar("C", bound=Call)


class Finish(Call):
    """Give up, and end the episode as it stands."""

    ends_episode = True


class RunCommand(Call):
    """Run a bash command as root. The shell keeps its folder and variables, and has no terminal."""

    command: str = Field(max_length=MAX_COMMAND_CHARS)
    timeout_s: float = Field(DEFAULT_TIMEOUT_S, gt=0, le=MAX_TIMEOUT_S)


def offered_tools(observation: Observation) -> list[Tool]:
    """For protocols in which everything is a tool call, the shell too."""
    return [RunCommand.describe(), *observation.tools] if observation.shell else observation.tools


def parse_call(action: Action, calls: Sequence[type[C]], *, shell: bool = True) -> C:
    for call in calls:
        if call.tool_name() == (action.tool or "").strip().lower():
            return parse_arguments(call, action.args)
    names = [call.tool_name() for call in calls]
    if shell:
        raise unknown_tool(action.tool or "", names, ' Send shell commands as "command".')
    raise BadInput(f"This turn has no shell, and one tool: {' or '.join(names)}.")


def parse_arguments(call: type[C], arguments: dict[str, Any]) -> C:
    try:
        return call.parse(arguments)
    except BadInput as problem:
        raise BadInput(f"{problem}. {call.tool_name()} takes: {', '.join(call.model_fields) or 'nothing'}") from None


def unknown_tool(name: str, names: Iterable[str], advice: str = "") -> BadInput:
    return BadInput(f"There is no tool {name[:64]!r}. Choose from: {', '.join(names)}.{advice}")


def action_for(name: str, arguments: dict[str, Any], tools: Sequence[Tool]) -> Action:
    """For protocols in which everything is a tool call, the shell too."""
    if name == RunCommand.tool_name():
        return Action.parse(parse_arguments(RunCommand, arguments).model_dump(exclude_unset=True))
    if name not in (names := [tool.name for tool in tools]):
        raise unknown_tool(name, [RunCommand.tool_name(), *names])
    return Action(tool=name, args=arguments)
