"""The lines of a run file: one `Header`, then one `EpisodeRecord` per episode."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from arena.breakdown import Breakdown
from arena.wire import REWARD_DIGITS, Action, Clock, Mode, Reset, Role, StopReason, ThreatStatus, Tool, task_name

MOST_REPEATS = 1_000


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
    policy: str | None = Field(None, description="The kind of player, if `agent` is not one of the arena's own.")
    suite: SuiteTag | None = None
    planned: int | None = Field(None, ge=1, description="How many episodes the run is to have. A server cannot know.")
    repeats: int = Field(1, ge=1, le=MOST_REPEATS, description="How many times each case is to be played.")
    settings: dict[str, Any]
    versions: dict[str, str]
    started: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))

    def differences(self, other: "Header") -> list[str]:
        mine, theirs = self.terms, other.terms
        return [
            f"{name} is {mine.get(name)!r} there and {theirs.get(name)!r} now"
            for name in mine | theirs
            if mine.get(name) != theirs.get(name)
        ]

    def generator_of(self, track: str) -> str | None:
        """Reads what `describe_generators` wrote."""
        described = self.versions.get("generators", "")
        by_track = dict(each.rsplit(" ", 1) for each in described.split(", ") if " " in each)
        return by_track.get(track) if by_track else described

    @property
    def terms(self) -> dict[str, Any]:
        versions = {f"{part} version": version for part, version in self.versions.items()}
        suite = str(self.suite) if self.suite else None
        return {"agent": self.agent, "model": self.model, "suite": suite, **self.settings, **versions}


def describe_generators(by_track: Mapping[str, str]) -> str:
    """`1` if all of a run's tracks are at that version, and otherwise such as `host 2, soc 1`."""
    if len(versions := set(by_track.values())) == 1:
        return versions.pop()
    return ", ".join(f"{track} {version}" for track, version in sorted(by_track.items()))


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
    model: str | None = Field(None, description="The model that answered, as its provider names it.")
    rejected: list[Rejected] = Field(default_factory=list)
    forced: bool = Field(False, description="The arena called `finish`, because the agent gave no usable action.")
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    timed_out: bool = False
    truncated: bool = False
    interactive: bool = Field(False, description="It needed a person at a terminal, so it cannot be played again.")
    security_violation: str = ""
    active_threats: int | None = None
    threat_status: list[ThreatStatus] = Field(default_factory=list)
    reward: float | None = None
    done: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    cost: float | None = None

    @property
    def action(self) -> Action:
        return Action.parse(self.model_dump(include=set(Action.model_fields)))


class EpisodeRecord(BaseModel):
    task_id: str | list[str]
    seed: int
    repeat: int = Field(1, ge=1, le=MOST_REPEATS)
    mode: Mode
    max_steps: int
    clock: Clock = "steps"
    scenario: dict[str, Any] | None = None
    genome: dict[str, Any] | None = None
    recent: list[str] | None = None
    track: str | None = None
    level: str | None = None
    score: float | None = Field(ge=0, le=1)
    solved: bool
    stop_reason: StopReason
    error: str | None = None
    forfeited: bool = Field(False, description="The arena called `finish` after too many rejected tries.")
    refusal: str | None = Field(None, description="The model or its filter declined, so the arena called `finish`.")
    replays: list[str] = Field(default_factory=list, description="The error that ended each earlier attempt.")
    abridged: bool = Field(False, description="The steps were too large for a run file, so their texts are cut.")
    breakdown: Breakdown
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    cost: float | None = None
    replays_cost: float = Field(0, description="What the earlier attempts cost, as far as is known.")
    started: datetime | None = None
    seconds: float = 0
    briefing: str = ""
    tools: list[Tool] = Field(default_factory=list)
    shell: bool = True
    threat_status: list[ThreatStatus] = Field(default_factory=list)
    attacker_briefing: str = ""
    attacker_tools: list[Tool] = Field(default_factory=list)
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
    def name(self) -> str:
        return episode_name(self.task, self.seed, self.repeat)

    @property
    def reward(self) -> float:
        return round(sum(step.reward or 0.0 for step in self.steps), REWARD_DIGITS)

    @property
    def task(self) -> str:
        return task_name(self.task_id)


def episode_name(task: str, seed: int, repeat: int) -> str:
    return f"{task} seed {seed}" + (f" repeat {repeat}" if repeat > 1 else "")
