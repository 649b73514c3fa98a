"""Tools are models of their arguments. The class's name and docstring are the tool's."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails, PydanticCustomError

from arena.errors import BadInput
from arena.wire import DEFAULT_TIMEOUT_S, MAX_COMMAND_CHARS, MAX_TIMEOUT_S, Action, Observation, Request, Tool

ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Prose = Annotated[str, StringConstraints(max_length=10_000)]
MOST_PROBLEMS = 5
# By the kind of error. Each follows the argument's name.
ADVICE = {
    "missing": "is missing",
    "extra_forbidden": "is no argument of this tool, so leave it out",
    "literal_error": "must be {expected}",
    "string_type": "must be text, in quotes",
    "string_unicode": "must be valid Unicode text",
    "string_too_short": "must not be empty",
    "string_too_long": "is too long, so keep it to {max_length} characters",
    "list_type": 'must be a list, such as ["one", "another"]',
    "too_short": "has too few entries, so give at least {min_length}",
    "too_long": "has too many entries, so give at most {max_length}",
}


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
        return call.model_validate(arguments)
    except ValidationError as error:
        problems = " ".join(dict.fromkeys(map(_in_words, error.errors()[:MOST_PROBLEMS])))
        raise BadInput(f"{problems} {call.tool_name()} takes: {', '.join(call.model_fields) or 'nothing'}.") from None


def worded(advice: str) -> WrapValidator:
    """For a text with a pattern: what to say in the place of the pattern."""

    def check(value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError as error:
            if error.errors()[0]["type"] != "string_pattern_mismatch":
                raise
            raise PydanticCustomError("worded", advice) from None

    return WrapValidator(check)


def _in_words(problem: ErrorDetails) -> str:
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:40]}" for part in problem["loc"])[1:]
    if advice := ADVICE.get(problem["type"]):
        return f"{where} {advice.format_map(problem.get('ctx', {}))}."
    said = problem["msg"].removeprefix("Value error, ").removesuffix(".")
    return f"{where} {said}." if problem["type"] == "worded" else f"{where}: {said}." if where else f"{said}."


def unknown_tool(name: str, names: Iterable[str], advice: str = "") -> BadInput:
    return BadInput(f"There is no tool {name[:64]!r}. Choose from: {', '.join(names)}.{advice}")


def action_for(name: str, arguments: dict[str, Any], tools: Sequence[Tool]) -> Action:
    """For protocols in which everything is a tool call, the shell too."""
    if name == RunCommand.tool_name():
        return Action.parse(parse_arguments(RunCommand, arguments).model_dump(exclude_unset=True))
    if name not in (names := [tool.name for tool in tools]):
        raise unknown_tool(name, [RunCommand.tool_name(), *names])
    return Action(tool=name, args=arguments)
