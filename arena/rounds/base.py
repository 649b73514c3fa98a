"""What an episode needs from the play inside it. The episode lets only one call in at a time, but for `interrupt`."""

from abc import ABC, abstractmethod

from arena.box.channel import ListedProcess
from arena.debrief import Debrief
from arena.wire import Action, Observation, Reset
from threats.scenario import digest


class Round(ABC):
    defence: Reset  # Plays the defender's case alone.
    key: str
    observation: Observation

    @property
    def running_score(self) -> float | None:
        return None

    @abstractmethod
    def step(self, action: Action) -> Observation:
        """`BadInput` means that nothing happened."""

    @abstractmethod
    def debrief(self) -> Debrief: ...

    def processes(self) -> list[ListedProcess]:
        return []

    def documents(self) -> dict[str, str]:
        return {}

    def interrupt(self) -> None:  # noqa: B027
        """Press Ctrl-C."""

    def close(self) -> None:  # noqa: B027
        """May be called twice."""


def key_of(*facts: object) -> str:
    return digest(repr(facts).encode())
