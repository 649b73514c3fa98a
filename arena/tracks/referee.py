"""What an episode needs from a track."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from arena.box.box import Box
from arena.box.channel import Output
from arena.debrief import Debrief
from arena.tools import Call, describe
from arena.wire import Action, ThreatStatus, Tool
from grader.state import Query


class Judgement(NamedTuple):
    score: float
    solved: bool


class Referee(ABC):
    """Of one episode. Each step is: `use` (for a tool), `watch`, perhaps `judge`, and then `reward`."""

    calls: ClassVar[Sequence[type[Call]]]
    query = Query()
    is_won = False  # The episode may end without the agent's saying so.

    @property
    def tools(self) -> list[Tool]:
        return [describe(call) for call in self.calls]

    @property
    def running_score(self) -> float | None:
        """None where it would give the answer away, as with `status`."""
        return None

    @property
    def status(self) -> list[ThreatStatus] | None:
        return None

    def begin(self, box: Box) -> None:  # noqa: B027
        """Before the first step."""

    def documents(self, box: Box) -> dict[str, str]:
        """What the agent may read at no cost, by name."""
        return {}

    @abstractmethod
    def use(self, box: Box, call: Call) -> Output: ...

    @abstractmethod
    def watch(self, box: Box, action: Action, output: Output) -> None: ...

    @abstractmethod
    def judge(self, box: Box) -> Judgement: ...

    @abstractmethod
    def reward(self, action: Action, output: Output, penalty: float | None) -> float:
        """`penalty` is the validator's, if it refused the command."""

    @abstractmethod
    def forfeit(self) -> float:
        """The box is wrecked, in place of `judge` and `reward`. Returns the reward."""

    @abstractmethod
    def breakdown(self) -> dict[str, Any]: ...

    @abstractmethod
    def debrief(self) -> Debrief: ...
