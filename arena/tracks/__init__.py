"""A track is a family of tasks. This module has all that it takes to write one; docs/extending.md shows how."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from arena.agents.base import MakeAgent
from arena.backends.choice import BackendChoice
from arena.box.channel import Output
from arena.breakdown import AttackResult, Breakdown, FleetView
from arena.records import EpisodeRecord
from arena.tools import Call, Finish
from arena.wire import Action, Mode, Reset, Result, ThreatStatus
from arena.world import World
from grader.state import Query
from threats.catalogue import ATTACK_VERSION
from threats.machine import File, Machine
from threats.scenario import Step
from threats.suites import HOST_STEPS

__all__ = ["Call", "Case", "Check", "File", "Machine", "Output", "Scorer", "Step", "Task", "Track", "World"]

T = TypeVar("T")


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    level: str = "other"
    techniques: tuple[str, ...] = ()
    attack_version: str = ATTACK_VERSION
    max_steps: int = HOST_STEPS
    needs_box: bool = True  # Without one there is no shell, and an episode is one tool call.
    mode: Mode = "coached"  # Unless the reset asks for the other.


class Scorer(ABC):
    """One episode's grader. A step is `run` or `use`, `pass_time`, `watch`, `judge` if it is the last, `reward`."""

    query = Query()  # What `Box.look` is to report.
    is_won = False  # Setting this ends the episode.
    # The agent or an onlooker is shown these, so they stay None where they would give the answer away.
    running_score: float | None = None
    status: list[ThreatStatus] | None = None
    fleet: FleetView | None = None

    def query_of(self, machine: Machine) -> Query:
        return self.query

    def begin(self, world: World) -> None:  # noqa: B027
        """The boxes are up, and no step has been taken."""

    def run(self, world: World, command: str, timeout_s: float) -> Output:
        return world.run(command, timeout_s)

    def use(self, world: World, call: Call) -> Output:
        return Output()

    def pass_time(self, world: World, output: Output) -> Output:
        """After a step that does not end the episode. Returns what the agent is shown."""
        world.tick()
        return output

    def watch(self, world: World, action: Action, output: Output) -> None:  # noqa: B027
        """A step has been taken, and its minute has passed."""

    @abstractmethod
    def judge(self, world: World) -> Result: ...

    def reward(self, action: Action, output: Output, penalty: float | None, result: Result | None) -> float:
        """`penalty` is the validator's, if it refused the command. `result` comes with the last step."""
        return ((result and result.score) or 0.0) + (penalty or 0.0)

    def worth(self, result: Result) -> float:
        """What an episode's rewards add up to. The last step makes up the difference."""
        return result.score or 0.0

    def wrecked(self) -> tuple[Breakdown, float]:
        """The breakdown and the last reward of an episode whose box can run nothing more."""
        return {}, 0.0

    def documents(self, world: World) -> dict[str, str]:
        """What the agent may read at no cost, by name."""
        return {}

    def hints(self) -> list[list[str]]:
        """For each thing that is still to do, hints for a learner, from a nudge to the answer."""
        return []

    def debrief(self) -> dict[str, Any]:
        """What a person is told at the end, as `grader.debrief.debrief_of` makes it. Every episode asks for it."""
        return {}


@dataclass(frozen=True)
class Case:
    briefing: str
    solution: Sequence[Step]  # The `oracle` agent plays it.
    scorer: Callable[[], Scorer]
    machines: Sequence[Machine] = ()
    tools: Sequence[type[Call]] = ()
    story: str = ""
    answers: object = None  # The generator's own data, for the track's audit.

    @property
    def offered(self) -> list[type[Call]]:
        """An agent with a shell can always finish."""
        lacking = bool(self.machines) and all(tool.tool_name() != Finish.tool_name() for tool in self.tools)
        return [*self.tools, *[Finish] * lacking]


class Attack(Protocol):
    """An attacker's turn, which comes first and decides the defender's case."""

    tool: type[Call]

    @property
    def briefing(self) -> str: ...

    def hand_over(self, action: Action, oracle_solves: Callable[[Reset], bool]) -> Reset:
        """The defender's reset, whatever the attacker sent."""

    def grade(self, defence: Result) -> AttackResult: ...


@dataclass(frozen=True)
class Check:
    """One row of the audit's table."""

    name: str
    measured: str
    limit: str = ""  # Without one, the row only informs.
    passed: bool = True
    faults: tuple[str, ...] = ()  # Where to look when it fails.


class Auditor(Protocol):
    """Plays the episodes that a track's checks ask for, several at once."""

    backend: BackendChoice

    def seeds(self, quick: int, full: int) -> range:
        """So many, by the depth that the user asked for."""

    def play(
        self, make_agent: MakeAgent, resets: Iterable[Reset], attacker: MakeAgent | None = None
    ) -> Iterator[EpisodeRecord]: ...

    def each(self, work: Callable[[Reset], T], resets: Iterable[Reset]) -> Iterator[T]: ...


class Track(Protocol):
    name: str
    version: str  # Raise it whenever a task and seed would give another case than before.
    tasks: Sequence[Task]
    tools: Sequence[type[Call]] = ()  # All that any of its cases offers. MCP lists them ahead.

    @abstractmethod
    def generate(self, reset: Reset) -> Case:
        """The same task and seed must give the same case, in any process."""

    def max_steps(self, reset: Reset) -> int | None:
        """The step budget, where it is not simply the task's."""
        return None

    def mode(self, reset: Reset) -> Mode | None:
        """The default mode, where it is not simply the task's."""
        return None

    def attack(self, reset: Reset) -> Attack | None:
        return None

    def samples(self, seed: int) -> list[Reset]:
        """The cases that the conformance checks play."""
        return [Reset(task_id=task.id, seed=seed, mode="blind") for task in self.tasks]

    def audit(self, auditor: Auditor) -> Iterable[Check]:
        """Its own checks, besides those of conformance."""
        return ()
