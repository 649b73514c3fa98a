"""What agents and episodes say to each other, in process and over the network."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from arena.errors import BadInput
from threats.tasks import HOST_STEPS, usual_steps

MAX_COMMAND_CHARS = 65_536
MAX_SEED = 2**63 - 1
DEFAULT_TIMEOUT_S = 30.0
MAX_TIMEOUT_S = 300.0

Mode = Literal["coached", "blind"]
Clock = Literal["steps", "realtime"]
StopReason = Literal["clean", "finished", "max_steps", "box_wrecked", "error"]


class Request(BaseModel):
    """A message from a caller, who may have got it wrong."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def parse(cls, fields: object) -> Self:
        """Validate `fields`, or raise `BadInput` naming each wrong one."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problems = []
            for problem in error.errors()[:5]:
                where = ".".join(str(part)[:40] for part in problem["loc"])
                unknown = problem["type"] == "extra_forbidden"
                what = f"no such field; use {', '.join(cls.model_fields)}" if unknown else problem["msg"]
                problems.append(f"{where}: {what}" if where else what)
            raise BadInput("; ".join(problems)) from None


class Reset(Request):
    """Which episode to play."""

    task_id: str | list[str] = Field("T01", description="One task, or several of T01 to T12 on one box.")
    seed: int = Field(0, ge=0, le=MAX_SEED, strict=True)
    mode: Mode = "coached"
    max_steps: int = Field(
        HOST_STEPS, ge=1, le=1000, strict=True, description="SOC and supply-chain tasks have their own."
    )
    clock: Clock = Field("steps", description="One tick per step, or one every three seconds.")
    scenario: dict[str, Any] | None = Field(
        None, description="Your own scenario, as its YAML file reads. `task_id` is then only its name."
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, fields: object) -> object:
        """OpenEnv's callers say None for "no preference"."""
        if not isinstance(fields, dict):
            return fields
        usual = {"seed": 0, "max_steps": usual_steps(None if fields.get("scenario") else fields.get("task_id"))}
        return fields | {name: value for name, value in usual.items() if fields.get(name) is None}


class Action(Request):
    """A shell command or a tool call."""

    command: str | None = Field(None, max_length=MAX_COMMAND_CHARS)
    timeout_s: float | None = Field(None, gt=0, le=MAX_TIMEOUT_S, description=f"Default {DEFAULT_TIMEOUT_S:g}.")
    tool: str | None = Field(None, max_length=64)
    args: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.command is None) == (self.tool is None):
            raise PydanticCustomError("action", 'send either "command" or "tool", such as "command": "ps aux"')
        if self.command is not None and not self.command.strip():
            raise PydanticCustomError("action", 'the command is empty; send one, or "tool": "finish" to stop')
        return self


class Tool(BaseModel):
    name: str
    description: str
    parameters: dict[str, Any] = Field(description="JSON Schema of `args`.")


class ThreatStatus(BaseModel):
    threat_id: str
    label: str
    severity: str
    neutralised: bool


class Result(BaseModel):
    score: float | None = Field(description="Null only when the stop reason is `error`.")
    solved: bool
    stop_reason: StopReason
    breakdown: dict[str, Any]


class Observation(BaseModel):
    briefing: str = ""
    tools: list[Tool] = Field(default_factory=list)
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    timed_out: bool = False
    truncated: bool = False
    security_violation: str = ""
    steps_left: int = 0
    active_threats: int | None = None
    threat_status: list[ThreatStatus] = Field(default_factory=list)
    result: Result | None = None
    reward: float | None = Field(None, description="For the trainer. Never show it to a blind agent.")
    done: bool = False
