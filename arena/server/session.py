"""One client's episode, driven from the event loop."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from arena.episode import Episode
from arena.server.failures import NoEpisode
from arena.server.messages import Grade, Reply, State
from arena.wire import Action, Reset

T = TypeVar("T")


def _in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Not in a pool, where a long command would delay other episodes and keep the process from exiting."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, name="episode", daemon=True).start()
    return asyncio.wrap_future(outcome)


class Session:
    def __init__(self, episode_id: str | None = None) -> None:
        self.id = episode_id or secrets.token_hex(16)
        # A full server gives this slot to a newcomer after so long a silence.
        self.spare_after_s = math.inf
        self._turn = asyncio.Lock()
        self._episode: Episode | None = None
        self._closed_because = ""
        self._last_heard = time.monotonic()

    @property
    def done(self) -> bool:
        return self._episode is not None and self._episode.observation.done

    @property
    def running(self) -> bool:
        return not (self._closed_because or self.done)

    @property
    def idle_s(self) -> float:
        """Time spent waiting for a box or a command is not the client's silence."""
        return 0.0 if self._turn.locked() else time.monotonic() - self._last_heard

    async def start(self, reset: Reset) -> None:
        async with self._turn:
            self._episode = await _in_thread(lambda: Episode(reset))
        self._last_heard = time.monotonic()

    async def step(self, action: Action) -> Reply:
        async with self._turn:
            episode = self._use()
            try:
                return Reply.of(self.id, await _in_thread(lambda: episode.step(action)))
            finally:
                self._last_heard = time.monotonic()

    def reply(self) -> Reply:
        return Reply.of(self.id, self._use().observation)

    def state(self) -> State:
        episode = self._use()
        reset = episode.reset
        # With the task and seed anyone can generate the answers, and a task id alone can tell that a box is clean.
        coached = reset.mode == "coached"
        return State(
            episode_id=self.id,
            step_count=episode.steps_taken,
            mode=reset.mode,
            task_id=reset.task_id if coached else None,
            seed=reset.seed if coached else None,
            steps_left=episode.observation.steps_left,
            done=self.done,
        )

    def grade(self) -> Grade:
        episode = self._use()
        return Grade(episode_id=self.id, done=self.done, score=episode.score, result=episode.observation.result)

    async def close(self, because: str) -> None:
        episode, self._episode = self._episode, None
        self._closed_because = self._closed_because or because
        if episode:
            await _in_thread(episode.close)

    def _use(self) -> Episode:
        if self._episode is None:
            raise NoEpisode(f"the episode was closed {self._closed_because}; reset to start another")
        self._last_heard = time.monotonic()
        return self._episode
