"""The routes behind `/web`. Its episodes are reached by id alone, so no other client can stumble on one."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from arena.live.entry import Shown
from arena.runs.plan import parse_seed
from arena.server.directory import Directory
from arena.server.http import Body, ExplainedRoute
from arena.server.session import Session
from arena.tracks.host_tools import FINISH_WITH_REPORT
from arena.typed import action_of, is_unfinished
from arena.wire import Clock, Mode, Request, Reset

AGENT = "a person, in the browser"


class Choice(Request):
    task_id: str
    seed: str = Field(description="As typed.")
    mode: Mode
    clock: Clock
    episode_id: str | None = Field(None, description="The visitor's episode so far, whose place this one takes.")


class Typed(Request):
    text: str


def terminal_routes(directory: Directory) -> APIRouter:
    router = APIRouter(prefix="/web/episodes", route_class=ExplainedRoute, include_in_schema=False)

    async def find(key: str) -> Session:
        return directory.find(key)

    Visitor = Annotated[Session, Depends(find)]

    @router.post("")
    async def start(fields: Body) -> Shown:
        choice = Choice.parse(fields)
        reset = Reset(
            task_id=choice.task_id, seed=parse_seed(choice.seed), mode=choice.mode, clock=choice.clock, agent=AGENT
        )
        reply = await directory.reset(choice.episode_id, reset, AGENT)
        return _view(directory.find(reply.episode_id), 0)

    @router.get("/{key}")
    async def look(session: Visitor, after: Annotated[int, Query(ge=0)] = 0, wait: bool = False) -> Shown:
        """With `wait`, once the running command has ended."""
        if wait:
            await session.at_rest()
        return _view(session, after)

    @router.post("/{key}/enter")
    async def enter(key: str, session: Visitor, fields: Body) -> Shown:
        text = Typed.parse(fields).text
        episode = session.entry.episode
        tools = {tool.name for tool in episode.observation.tools}
        if is_unfinished(text, tools):
            return {"unfinished": True}
        await directory.step(key, action_of(text, tools))
        return _view(session, episode.steps_taken - 1)

    @router.post("/{key}/interrupt", status_code=204)
    async def interrupt(session: Visitor) -> None:
        await session.interrupt()

    return router


def _view(session: Session, after: int) -> Shown:
    entry = session.entry
    observation, debrief, veiled = entry.episode.observation, entry.episode.debrief(), entry.keeps_a_secret
    return entry.row(veiled=veiled) | {
        "key": session.id,
        "briefing": observation.briefing,
        "shell": observation.shell,
        "wants_report": FINISH_WITH_REPORT in observation.tools,
        "tools": [tool.model_dump() for tool in observation.tools if tool.name != FINISH_WITH_REPORT.name],
        "steps": entry.transcript(after, veiled=veiled),
        "debrief": debrief and debrief.model_dump(),
    }
