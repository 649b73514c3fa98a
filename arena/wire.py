"""What agents and episodes say to each other, in process and over the network."""

import secrets
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from arena.breakdown import Breakdown
from arena.errors import BadInput

MAX_COMMAND_CHARS = 65_536
MAX_SEED = 2**63 - 1
DEFAULT_TIMEOUT_S = 30.0
MAX_TIMEOUT_S = 300.0
REWARD_DIGITS = 12
FRESH_SEEDS = 900_000_000  # All of them train seeds.

Mode = Literal["coached", "blind"]
Clock = Literal["steps", "realtime"]
Split = Literal["train", "test", "held-out"]
Role = Literal["attacker", "defender"]
CurriculumName = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")
]
StopReason = Literal["clean", "finished", "max_steps", "box_wrecked", "abandoned", "error"]
# As in threats/splits.py, which agents may not import. Every other seed is a train seed.
RESERVED_SEEDS: dict[Split, range] = {
    "test": range(1_000_000_000, 1_000_100_000),
    "held-out": range(2_000_000_000, 2_000_100_000),
}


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
                known = f"; use {', '.join(cls.model_fields)}" if len(problem["loc"]) == 1 else ""
                what = f"no such field{known}" if unknown else problem["msg"]
                problems.append(f"{where}: {what}" if where else what)
            raise BadInput("; ".join(problems)) from None


def first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    return f"{where}: {first['msg']}" if where else first["msg"]


class Reset(Request):
    """Which episode to play."""

    task_id: str | list[str] = Field("T01", description="One task, or several of T01 to T12 on one box.")
    seed: int = Field(
        default_factory=lambda: secrets.randbelow(FRESH_SEEDS),
        ge=0,
        le=MAX_SEED,
        strict=True,
        description="Default: a new one, of `split` or else of train.",
    )
    split: Split | None = Field(None, description="The case must be of this split. A seed of another is refused.")
    mode: Mode | None = Field(None, description="Default: blind where a verdict is due, and otherwise coached.")
    max_steps: int | None = Field(None, ge=1, le=1000, strict=True, description="Default: the task's own.")
    clock: Clock = Field("steps", description="One tick per step, or one every three seconds.")
    scenario: dict[str, Any] | None = Field(
        None, description="Your own scenario, as its YAML file reads. `task_id` is then only its name."
    )
    agent: str | None = Field(None, max_length=100, description="Its name in run files, on pages and in a curriculum.")
    curriculum: CurriculumName | None = Field(
        None, description="For evolved and selfplay-triage: the one to draw on and report to. For evolved: default."
    )
    genome: dict[str, Any] | None = Field(
        None, description="For evolved and self-play: play the case of an earlier `breakdown.case`, as its defender."
    )
    recent: list[Annotated[str, StringConstraints(pattern=r"^[a-z0-9_ ]{1,40}$")]] | None = Field(
        None, max_length=50, description="For selfplay-triage: the kinds that are not novel. Default: its curriculum's."
    )

    @model_validator(mode="before")
    @classmethod
    def _without_null_seed(cls, fields: object) -> object:
        """OpenEnv's callers say None for "no preference"."""
        if isinstance(fields, dict) and fields.get("seed") is None:
            return {name: value for name, value in fields.items() if name != "seed"}
        return fields

    @model_validator(mode="after")
    def _keeps_to_its_split(self) -> Self:
        if self.split and (seeds := RESERVED_SEEDS.get(self.split)) and "seed" not in self.model_fields_set:
            vars(self)["seed"] = seeds[self.seed % len(seeds)]  # It still counts as left out.
        found = next((split for split, seeds in RESERVED_SEEDS.items() if self.seed in seeds), "train")
        if self.split not in (None, found):
            message = "the seed {seed} is a {found} seed, and split is {split}; leave out one of the two"
            raise PydanticCustomError("split", message, {"seed": self.seed, "found": found, "split": self.split})
        return self

    @property
    def task(self) -> str:
        return task_name(self.task_id)

    def updated(self, **changes: object) -> Self:
        return self.parse(dict(self) | changes)


def task_name(task_id: str | list[str]) -> str:
    """`T01`, or `T01+T04` for several threats on one box."""
    return task_id if isinstance(task_id, str) else "+".join(task_id)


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
    score: float | None = Field(ge=0, le=1, description="Null only when the stop reason is `error`.")
    solved: bool
    stop_reason: StopReason = "finished"
    breakdown: Breakdown = Field(default_factory=lambda: Breakdown())


class Observation(BaseModel):
    briefing: str = ""
    tools: list[Tool] = Field(default_factory=list)
    role: Role = Field("defender", description="Whose turn is next.")
    shell: bool = Field(True, description="Without one, the turn is one tool call, and a malformed one uses it up.")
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
    reward: float | None = Field(None, description="In blind mode it is 0 until the last step, which pays for all.")
    done: bool = False

    def unchanged(self, stderr: str, exit_code: int) -> Self:
        """What follows a turn that never reached the box. It reads like a command that failed."""
        kept = ("briefing", "tools", "role", "shell", "steps_left", "active_threats", "threat_status")
        return type(self)(**{name: getattr(self, name) for name in kept}, stderr=stderr, exit_code=exit_code)


FINISH = Action(tool="finish")
