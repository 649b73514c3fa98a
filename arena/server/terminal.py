"""The routes behind `/web`. Its episodes are reached by id alone, so no other client can stumble on one."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from arena.live.entry import Shown
from arena.runs.plan import parse_seed
from arena.server.directory import Directory
from arena.server.http import Body, ExplainedRoute
from arena.server.messages import ClientReset
from arena.server.slot import Slot
from arena.server.slots import BROWSER
from arena.server.threads import in_thread
from arena.tracks.report import Finish, FleetFinish
from arena.typed import action_of, is_unfinished
from arena.wire import Clock, Mode, Request


class Choice(Request):
    task_id: str
    seed: str = Field(description="As typed. Blank means a new one.")
    mode: Mode | Literal[""] = Field(description="Blank means the task's own.")
    clock: Clock
    episode_id: str | None = Field(None, description="The visitor's episode so far, whose place this one takes.")


class Typed(Request):
    text: str


def terminal_routes(directory: Directory) -> APIRouter:
    router = APIRouter(prefix="/web/episodes", route_class=ExplainedRoute, include_in_schema=False)

    async def find(key: str) -> Slot:
        return directory.find(key)

    Visitor = Annotated[Slot, Depends(find)]

    @router.post("")
    async def start(fields: Body) -> Shown:
        choice = Choice.parse(fields)
        seed = parse_seed(choice.seed) if choice.seed.strip() else None
        asked = {"task_id": choice.task_id, "seed": seed, "mode": choice.mode or None, "clock": choice.clock}
        return _view(
            await directory.reset(choice.episode_id, ClientReset.parse(asked | {"agent": BROWSER}), BROWSER), 0
        )

    @router.get("/{key}")
    async def look(slot: Visitor, after: Annotated[int, Query(ge=0)] = 0, wait: bool = False) -> Shown:
        """With `wait`, once the running command has ended."""
        if wait:
            await slot.at_rest()
        return _view(slot, after)

    @router.post("/{key}/enter")
    async def enter(slot: Visitor, fields: Body) -> Shown:
        text = Typed.parse(fields).text
        episode = slot.entry.episode
        tools = {tool.name for tool in episode.observation.tools}
        if is_unfinished(text, tools):
            return {"unfinished": True}
        await slot.step(action_of(text, tools))
        return _view(slot, len(episode.transcript.steps) - 1)

    @router.post("/{key}/interrupt", status_code=204)
    async def interrupt(slot: Visitor) -> None:
        await in_thread(slot.entry.episode.interrupt)

    return router


def _view(slot: Slot, after: int) -> Shown:
    entry = slot.entry
    observation, debrief, masked = entry.episode.observation, entry.episode.state.debrief, entry.keeps_a_secret
    return entry.row(masked=masked) | {
        "key": slot.id,
        "briefing": observation.briefing,
        "shell": observation.shell,
        "wants_report": any(finish.describe() in observation.tools for finish in (Finish, FleetFinish)),
        "is_fleet": entry.episode.state.fleet is not None,
        "tools": [tool.model_dump() for tool in observation.tools if tool.name != Finish.tool_name()],
        "steps": entry.transcript(after, masked=masked),
        "debrief": debrief,
    }
