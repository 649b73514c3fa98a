"""The lines of a run file: one `Header`, then one `EpisodeRecord` per episode."""

from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from arena.wire import Action, Clock, Mode, Observation, Reset, Role, StopReason
from threats.tasks import HOST_STEPS


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def task_name(task_id: str | list[str]) -> str:
    """`T01`, or `T01+T04` for several threats on one box."""
    return task_id if isinstance(task_id, str) else "+".join(task_id)


class SuiteTag(BaseModel):
    name: str
    version: int
    episodes: int = Field(ge=1)

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"


class Header(BaseModel):
    """What all episodes of a run have in common. Only a run that agrees on these may add to the file."""

    format: Literal[1]
    agent: str
    model: str | None = None
    suite: SuiteTag | None = None
    settings: dict[str, Any]
    versions: dict[str, str]
    started: datetime = Field(default_factory=now)

    def differences(self, other: "Header") -> list[str]:
        mine, theirs = self.terms, other.terms
        return [
            f"{name} is {mine.get(name)!r} there and {theirs.get(name)!r} now"
            for name in mine | theirs
            if mine.get(name) != theirs.get(name)
        ]

    @property
    def has_boxes(self) -> bool:
        return "image" in self.versions

    @property
    def terms(self) -> dict[str, Any]:
        versions = {f"{part} version": version for part, version in self.versions.items()}
        suite = str(self.suite) if self.suite else None
        return {"agent": self.agent, "model": self.model, "suite": suite, **self.settings, **versions}


class Rejected(BaseModel):
    """A try that never reached the box, and so used no step."""

    reply: str
    reason: str


class Step(BaseModel):
    role: Role = "defender"
    command: str | None = None
    timeout_s: float | None = None
    tool: str | None = None
    args: dict[str, Any] = Field(default_factory=dict)
    thought: str = ""
    reply: str = ""
    rejected: list[Rejected] = Field(default_factory=list)
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    timed_out: bool = False
    truncated: bool = False
    security_violation: str = ""
    active_threats: int | None = None
    reward: float | None = None
    done: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @classmethod
    def of(cls, action: Action, observation: Observation, role: Role = "defender", **more: Any) -> Self:
        """`observation` is what came of it, where the role may have changed."""
        outcome = observation.model_dump(include=set(cls.model_fields) - {"role"})
        return cls(role=role, **action.model_dump(), **outcome, **more)

    @property
    def action(self) -> Action:
        return Action.parse(self.model_dump(include=set(Action.model_fields)))


class EpisodeRecord(BaseModel):
    task_id: str | list[str]
    seed: int
    mode: Mode
    max_steps: int = HOST_STEPS
    clock: Clock = "steps"
    scenario: dict[str, Any] | None = None
    genome: dict[str, Any] | None = None
    recent: list[str] | None = None
    score: float | None = Field(ge=0, le=1)
    solved: bool
    stop_reason: StopReason
    error: str | None = None
    forfeited: bool = Field(False, description="The runner called `finish` after too many rejected tries.")
    breakdown: dict[str, Any]
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0
    briefing: str = ""
    attacker_briefing: str = ""
    steps: list[Step]

    @model_validator(mode="after")
    def _errors_have_no_score(self) -> Self:
        if (self.score is None) != (self.stop_reason == "error"):
            raise ValueError("score must be null when stop_reason is error, and only then")
        return self

    @property
    def reset(self) -> Reset:
        """With each step's `action`, all that it takes to play the episode again."""
        return Reset.parse(self.model_dump(include=set(Reset.model_fields)))

    @property
    def defence(self) -> Reset:
        """The defender's case, without an attacker's turn."""
        return self.reset.updated(**self.breakdown.get("case", {}))

    @property
    def task(self) -> str:
        return task_name(self.task_id)
