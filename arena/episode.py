"""One case, played once, to one score. Every way of playing is a thin caller of this."""

import threading
from collections.abc import Callable
from typing import Self, TypeVar

from arena.box.channel import ListedProcess
from arena.curriculum.match import Match
from arena.debrief import Debrief
from arena.errors import BadInput, BoxError
from arena.rounds.attacks import ATTACKS
from arena.rounds.base import Round
from arena.rounds.defence import open_defence
from arena.rounds.duel import Duel
from arena.wire import Action, Observation, Reset

T = TypeVar("T")
ONLOOKER_TIMEOUT_S = 1.0
CASE_FIELDS = {"task_id", "seed", "mode", "max_steps", "clock", "genome"}
ENDED = "This episode has ended. Reset to start another."


class Episode:
    def __init__(self, reset: Reset) -> None:
        self._match = Match(reset)
        self.reset = self._match.reset  # With all that a curriculum chose, so it can be played again.
        self.steps_taken = 0
        self._lock = threading.Lock()
        self._closed = False
        self._round = _open_round(self.reset)

    @property
    def observation(self) -> Observation:
        return self._round.observation

    @property
    def defence(self) -> Reset:
        """The reset, or after an attacker's turn, the one that plays the defender's part alone."""
        return self._round.defence

    @property
    def score(self) -> float | None:
        """The score so far, unless that would tell the agent how much is left."""
        return result.score if (result := self.observation.result) else self._round.running_score

    @property
    def scenario_key(self) -> str:
        """Equal for episodes of one case, in any process, however their resets spelled it."""
        return self._round.key

    def step(self, action: Action) -> Observation:
        with self._lock:
            if self._closed:
                raise BadInput(ENDED)
            observation = self._round.step(action)
            self.steps_taken += 1
            if result := observation.result:
                self._closed = True
                if self.defence.genome:
                    result.breakdown["case"] = self.defence.model_dump(include=CASE_FIELDS)
                self._match.report(result)
            return observation

    def interrupt(self) -> None:
        """Press Ctrl-C, from another thread. The step then ends with what its command had printed."""
        self._round.interrupt()

    def processes(self) -> list[ListedProcess] | None:
        """What really runs, whatever the box's own `ps` says."""
        return self._between_steps(self._round.processes)

    def documents(self) -> dict[str, str] | None:
        """The case file and the inbox, if the track has them. Reading them takes no step."""
        return self._between_steps(self._round.documents)

    def debrief(self) -> Debrief | None:
        """None until the episode has a result."""
        return self._round.debrief() if self.observation.done else None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._round.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _between_steps(self, look: Callable[[], T]) -> T | None:
        """None during a long step, and after the end."""
        if not self._lock.acquire(timeout=ONLOOKER_TIMEOUT_S):
            return None
        try:
            return look()
        except BoxError:
            return None
        finally:
            self._lock.release()


def _open_round(reset: Reset) -> Round:
    attack = ATTACKS.get(reset.adaptive_task or "")
    return Duel(attack(reset), reset) if attack and reset.genome is None else open_defence(reset)
