"""The caller's handle on an episode that a worker holds."""

import contextlib
import threading
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from arena.box.channel import ListedProcess
from arena.curriculum.match import Match
from arena.debrief import Debrief
from arena.episode import ENDED
from arena.errors import BadInput
from arena.pool.host import Standing
from arena.pool.worker import WorkerLost
from arena.wire import Action, Observation, Reset, Result


class PooledEpisode:
    """Used like an `Episode`. Reading it never waits for the worker."""

    def __init__(self, reset: Reset, call: Callable[..., Any], release: Callable[[], None]) -> None:
        """`call` takes a verb of `Host` and the arguments after the key. `release` is called at the end."""
        self._match = Match(reset)  # Here, so that a curriculum stays with the caller wherever the worker is.
        self.reset = self._match.reset
        self._call, self._release = call, release
        self._turn = threading.Lock()
        self._ended = False
        self.lost = False  # With its worker, through no fault of its own.
        self._standing: Standing = call("open", self.reset)
        self._dropped = weakref.finalize(self, _close_dropped, call, release)
        self._dropped.atexit = False

    @property
    def observation(self) -> Observation:
        return self._standing.observation

    @property
    def defence(self) -> Reset:
        return self._standing.defence

    @property
    def steps_taken(self) -> int:
        return self._standing.steps_taken

    @property
    def score(self) -> float | None:
        return self._standing.score

    @property
    def scenario_key(self) -> str:
        return self._standing.scenario_key

    def debrief(self) -> Debrief | None:
        return self._standing.debrief

    def step(self, action: Action) -> Observation:
        with self._turn:
            if self._ended:
                raise BadInput(ENDED)
            try:
                self._standing = self._call("step", action)
            except WorkerLost as loss:
                self._standing, self.lost = _failed(self._standing, str(loss)), True
            if result := self.observation.result:
                self._end()
                self._match.report(result)
            return self.observation

    def interrupt(self) -> None:
        self._tell("interrupt")

    def processes(self) -> list[ListedProcess] | None:
        listed: list[ListedProcess] | None = self._tell("processes")
        return listed

    def documents(self) -> dict[str, str] | None:
        documents: dict[str, str] | None = self._tell("documents")
        return documents

    def close(self) -> None:
        with self._turn:
            self._tell("close")
            self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _tell(self, verb: str) -> Any:
        with contextlib.suppress(WorkerLost):  # The next step reports it.
            return None if self._ended else self._call(verb)

    def _end(self) -> None:
        self._ended = True
        self._dropped.detach()
        self._release()


def _close_dropped(call: Callable[..., Any], release: Callable[[], None]) -> None:
    """On a thread of its own, because the garbage collector may call this while the pool's lock is held."""

    def close() -> None:
        with contextlib.suppress(WorkerLost):
            call("close")
        release()

    threading.Thread(target=close, name="closing", daemon=True).start()


def _failed(last: Standing, why: str) -> Standing:
    """Ends as an episode whose box has failed does: with no score."""
    kept = last.observation.model_dump(include={"briefing", "tools", "active_threats", "threat_status"})
    observation = Observation(
        **kept,
        stderr=why,
        exit_code=1,
        steps_left=last.observation.steps_left - 1,
        result=Result(score=None, solved=False, stop_reason="error", breakdown={}),
        reward=0.0,
        done=True,
    )
    return replace(last, observation=observation, steps_taken=last.steps_taken + 1, score=None)
