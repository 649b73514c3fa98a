"""OpenEnv's envelopes around the models of `arena.wire`, the same on both routes."""

import json
from typing import Any, Self

from pydantic import BaseModel, Field
from pydantic_core import from_json

from arena.agents.base import BadReply
from arena.errors import BadInput
from arena.server.failures import Code, NotJson, TooLarge
from arena.wire import MAX_COMMAND_CHARS, Action, Mode, Observation, Request, Reset, Result

# Holds the longest command even when every character is escaped.
MAX_REQUEST_BYTES = 2**20
# Far more than the largest scenario or report. Validating a megabyte of wrong values would take seconds.
MAX_VALUES = 2_000

UNTOLD = "Over HTTP, null unless the request was a reset or named it."

Fields = dict[str, Any]


def check_size(raw: bytes | bytearray) -> None:
    if len(raw) > MAX_REQUEST_BYTES:
        raise TooLarge(f"the request is over {MAX_REQUEST_BYTES:,} bytes; send a shorter one")


def decode(raw: bytes) -> Fields:
    """Unlike `json.loads`, refuse lone surrogates and endless nesting, which would fail further in."""
    check_size(raw)
    try:
        request = from_json(raw, allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise BadInput("the request is nested too deep; see /docs for its form") from None
        raise NotJson(f"send JSON in UTF-8, with no lone surrogates: {error}") from None
    _check_count(request)
    return as_object(request, "the request")


def _check_count(request: object) -> None:
    values = [request]
    for value in values:
        if isinstance(value, dict | list):
            values.extend(value.values() if isinstance(value, dict) else value)
        if len(values) > MAX_VALUES:
            raise BadInput(f"the request holds over {MAX_VALUES:,} JSON values; send a smaller one")


def as_object(value: object, name: str) -> Fields:
    if not isinstance(value, dict):
        raise BadInput(f"{name} must be a JSON object")
    return value


class Target(Request):
    """Which episode a request is about."""

    episode_id: str | None = Field(None, max_length=255, description="A lone client may leave it out.")


class Fork(Request):
    """Where a branch starts."""

    episode_id: str = Field(max_length=255, description="The original's. It cannot be left out.")
    step: int | None = Field(None, ge=0, strict=True, description="How many of its steps to keep. Default: all.")


def take_episode_id(fields: Fields) -> str | None:
    return Target.parse({"episode_id": fields.pop("episode_id", None)}).episode_id


def parse_move(sent: object) -> Action | BadReply:
    """A malformed action goes to its episode too, which has the one rule for bad replies."""
    try:
        fields = as_object(sent, "an action")
        # OpenEnv's own action and step models carry these two, which mean nothing here.
        return Action.parse({name: value for name, value in fields.items() if name not in ("metadata", "request_id")})
    except BadInput as problem:
        return bad_reply(sent, problem)


def bad_reply(sent: object, problem: BadInput) -> BadReply:
    return BadReply(str(problem), reply=json.dumps(sent)[:MAX_COMMAND_CHARS])


class ClientReset(Reset):
    """Which episode to play."""

    suite: str | None = Field(
        None, max_length=40, description="In place of all but `agent`: play the next case that this suite deals."
    )

    @property
    def reset(self) -> Reset:
        return Reset.model_construct(self.model_fields_set - {"suite"}, **self.model_dump(exclude={"suite"}))


class Coming(Request):
    resets: list[Reset] = Field(description="One box is made for each, so repeat a reset that is played twice.")


class Waiting(BaseModel):
    ready: int = Field(description="Episodes that are made ahead and wait for their reset.")


class Reply(BaseModel):
    """The answer to a reset or a step."""

    episode_id: str | None = Field(description=UNTOLD)
    observation: Observation = Field(description="Without `reward` and `done`, which are beside it.")
    reward: float | None
    done: bool

    @classmethod
    def of(cls, episode_id: str, observation: Observation) -> Self:
        return cls(episode_id=episode_id, observation=observation, reward=observation.reward, done=observation.done)

    def dump(self) -> Fields:
        return self.model_dump(mode="json", exclude={"observation": {"reward", "done"}})


class State(BaseModel):
    """Where an episode stands."""

    episode_id: str | None = Field(None, description=UNTOLD)
    step_count: int = 0
    mode: Mode | None = None
    task_id: str | list[str] | None = Field(None, description="Null in blind mode.")
    seed: int | None = Field(None, description="Null in blind mode.")
    steps_left: int = 0
    done: bool = False


class Grade(BaseModel):
    episode_id: str | None = Field(description=UNTOLD)
    done: bool
    score: float | None = Field(description="The score so far. Null while a blind episode runs.")
    result: Result | None = Field(description="Null until the episode is done.")


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, and what to do.")
    code: Code
