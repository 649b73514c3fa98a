"""One client's episode, driven from the event loop."""

import asyncio
import math
import secrets
import time
from collections.abc import Awaitable

from arena.agents.base import BadReply
from arena.episode import Checkpoint, Episode
from arena.live.entry import Entry
from arena.server.failures import NoEpisode
from arena.server.messages import Grade, Reply, State
from arena.server.public import Holding
from arena.server.recorder import Booking
from arena.server.threads import in_thread
from arena.wire import Action, Observation

# A Ctrl-C that comes before its command has started does nothing, so it is repeated.
INTERRUPT_EVERY_S = 0.2


class Slot:
    booking: Booking  # Once it has started.

    def __init__(self, episode_id: str | None = None) -> None:
        self.id = episode_id or secrets.token_hex(16)
        # A full server gives this slot to a newcomer after so long a silence.
        self.spare_after_s = math.inf
        self.idle_limit_s: float | None = None  # In place of the server's.
        # These two are for a public server.
        self.holding: Holding | None = None
        self.ends_at = math.inf
        self._turn = asyncio.Lock()
        self._entry: Entry | None = None
        self._tool_call: asyncio.Future[Observation] | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._closed_because = ""
        self._last_heard = time.monotonic()

    @property
    def running(self) -> bool:
        return not (self._closed_because or (self._entry and self._entry.episode.observation.done))

    @property
    def idle_s(self) -> float:
        """Time spent waiting for a box or a command is not the client's silence."""
        return 0.0 if self._turn.locked() else time.monotonic() - self._last_heard

    @property
    def entry(self) -> Entry:
        """Asking for it counts as a sign of life."""
        if self._entry is None:
            raise NoEpisode(f"the episode was closed {self._closed_because}; reset to start another")
        self._last_heard = time.monotonic()
        return self._entry

    async def start(self, opening: Awaitable[tuple[Entry, Booking]]) -> None:
        async with self._turn:
            self._entry, self.booking = await opening
        self._last_heard = time.monotonic()

    async def step(self, move: Action | BadReply) -> Reply:
        """If this is cancelled, its command is interrupted. The step still counts, and the episode goes on."""
        episode = self.entry.episode
        await self._turn.acquire()
        stepping = in_thread(lambda: episode.step(move))
        self._tool_call = stepping if isinstance(move, Action) and move.tool else None
        try:
            return Reply.of(self.id, await asyncio.shield(stepping))
        finally:
            if stepping.done():
                self._end_turn()
            else:
                self._stopping = asyncio.create_task(self._stop(episode, stepping))

    async def checkpoint(self, step: int | None) -> Checkpoint:
        async with self._turn:
            episode = self.entry.episode
            return await in_thread(lambda: episode.checkpoint(step))

    async def at_rest(self) -> None:
        async with self._turn:
            pass

    def reply(self) -> Reply:
        return Reply.of(self.id, self.entry.episode.observation)

    def state(self) -> State:
        episode = self.entry.episode
        reset = episode.reset
        # With the task and seed anyone can generate the answers, and a task id alone can tell that a box is clean.
        coached = reset.mode == "coached"
        return State(
            episode_id=self.id,
            step_count=len(episode.transcript.steps),
            mode=reset.mode,
            task_id=reset.task_id if coached else None,
            seed=reset.seed if coached else None,
            steps_left=episode.observation.steps_left,
            done=episode.observation.done,
        )

    def grade(self) -> Grade:
        state = self.entry.episode.state
        return Grade(
            episode_id=self.id, done=state.observation.done, score=state.score, result=state.observation.result
        )

    async def close(self, because: str) -> None:
        entry, self._entry = self._entry, None
        self._closed_because = self._closed_because or because
        if entry:
            try:
                if self._tool_call:  # It may be a `finish`, which has earned its score.
                    await asyncio.wait([self._tool_call])
            finally:
                await in_thread(entry.episode.close)

    async def _stop(self, episode: Episode, stepping: asyncio.Future[Observation]) -> None:
        try:
            while not stepping.done():
                if stepping is not self._tool_call:
                    await in_thread(episode.interrupt)
                await asyncio.wait([stepping], timeout=INTERRUPT_EVERY_S)
            stepping.exception()  # Nobody is left to be told of it.
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        self._last_heard = time.monotonic()
        self._turn.release()
