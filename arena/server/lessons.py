"""The reference solution's real output, for the debrief of an episode that has ended."""

import asyncio
from weakref import WeakKeyDictionary

from fastapi import APIRouter

from arena.episode import Episode
from arena.errors import BadInput, BoxError
from arena.live.entry import Shown
from arena.server.ahead import Ahead
from arena.server.directory import Directory
from arena.server.http import ExplainedRoute
from arena.server.slot import Slot
from arena.server.slots import Slots
from arena.server.threads import in_thread
from arena.tracks.oracle import Oracle
from arena.wire import Reset

AT_ONCE = 2  # These boxes hold a slot only on a public server, so they have a limit of their own.
SHOWN = {"command", "tool", "args", "stdout", "stderr"}


def lesson_routes(directory: Directory, slots: Slots, ahead: Ahead) -> APIRouter:
    router = APIRouter(route_class=ExplainedRoute, include_in_schema=False)
    lessons: WeakKeyDictionary[Slot, asyncio.Task[list[Shown]]] = WeakKeyDictionary()
    room = asyncio.Semaphore(AT_ONCE)

    async def play(reset: Reset, steps: int) -> list[Shown]:
        with slots.charged(reset):
            async with room:
                episode = await ahead.start(reset)
                try:
                    return await in_thread(lambda: _looks(episode, steps))
                finally:
                    await in_thread(episode.close)

    @router.get("/web/episodes/{key}/lesson")
    async def lesson(key: str) -> Shown:
        """It is played once, however often it is asked for, unless that fails."""
        slot = directory.find(key)
        state = slot.entry.episode.state
        if state.debrief is None:
            raise BadInput("the reference solution is shown once the episode has a score; finish it first")
        if slot not in lessons:
            # What follows the last look only changes things, and scoring it would take longer than all the rest.
            looks = [number for number, step in enumerate(state.debrief["solution"], 1) if not step["fixes"]]
            # Blind, so that it cannot end early. With no curriculum, so that none hears of it.
            plain = {"mode": "blind", "clock": "steps", "max_steps": None, "curriculum": None}
            lessons[slot] = asyncio.create_task(play(state.reset.updated(**plain), max(looks, default=0)))
        try:
            return {"steps": await asyncio.shield(lessons[slot])}
        except Exception:
            lessons.pop(slot, None)
            raise

    return router


def _looks(episode: Episode, steps: int) -> list[Shown]:
    oracle = Oracle(episode.reset)
    while len(episode.transcript.steps) < steps and not episode.observation.done:
        episode.step(oracle.act(episode.observation))
    if (result := episode.observation.result) and result.score is None:
        raise BoxError(episode.observation.stderr)
    return [step.model_dump(include=SHOWN) for step in episode.transcript.steps]
