"""The routes behind `/web`. Its episodes are reached by key alone, so no other client can stumble on one."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any, Literal
from weakref import WeakKeyDictionary

from fastapi import APIRouter, Depends, Query, WebSocket, WebSocketDisconnect
from fastapi import Request as HttpRequest
from pydantic import Field

from arena.errors import BadInput
from arena.live.entry import Shown
from arena.runs.plan import parse_seed
from arena.server.directory import Directory
from arena.server.failures import NoEpisode
from arena.server.http import Body, ExplainedRoute, while_connected
from arena.server.messages import ClientReset, decode
from arena.server.slot import Slot
from arena.server.slots import BROWSER
from arena.server.threads import in_thread
from arena.server.visit import Tab, Visit
from arena.wire import Action, Clock, Mode, Request

LONGEST_BEAT_S = 20.0
Cells = Annotated[int, Field(ge=1, le=1000)]


class Choice(Request):
    task_id: str
    seed: str = Field(description="As typed. Blank means a new one.")
    mode: Mode | Literal[""] = Field(description="Blank means the task's own.")
    clock: Clock
    episode_id: str | None = Field(None, description="The visitor's episode so far, whose place this one takes.")


class FormCall(Request):
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)
    after_steps: int


class Input(Request):
    keys: str = ""
    size: tuple[Cells, Cells] | None = None
    kill: bool = False


def terminal_routes(directory: Directory, away_limit_s: float) -> APIRouter:
    router = APIRouter(prefix="/web/episodes", route_class=ExplainedRoute, include_in_schema=False)
    visits: WeakKeyDictionary[Slot, Visit] = WeakKeyDictionary()

    async def find(key: str) -> Visit:
        slot = directory.find(key)
        slot.entry  # noqa: B018  (It raises if the episode was closed.)
        return visits[slot]

    Found = Annotated[Visit, Depends(find)]

    async def begin(request: HttpRequest, reset: ClientReset, replacing: str | None) -> Shown:
        if replacing and replacing in directory and len(visits[directory.find(replacing)].tabs) > 1:
            replacing = None  # Another tab is still playing it.
        # A page that was reloaded meanwhile would never learn the key, and the episode would hold its slot.
        slot = await while_connected(request, directory.reset(replacing, reset.updated(agent=BROWSER), BROWSER))
        slot.idle_limit_s, episode, loop = away_limit_s, slot.entry.episode, asyncio.get_running_loop()
        visits[slot] = await in_thread(lambda: Visit(episode, loop))
        in_thread(visits[slot].session.play)
        return {"key": slot.id}

    @router.post("")
    async def start(request: HttpRequest, fields: Body) -> Shown:
        choice = Choice.parse(fields)
        seed = parse_seed(choice.seed) if choice.seed.strip() else None
        asked = {"task_id": choice.task_id, "seed": seed, "mode": choice.mode or None, "clock": choice.clock}
        return await begin(request, ClientReset.parse(asked), choice.episode_id)

    @router.get("")
    async def unfinished(key: Annotated[list[str], Query(max_length=100)]) -> dict[str, Shown]:
        slots = [directory.find(each) for each in key if each in directory]
        return {slot.id: slot.entry.row(masked=slot.entry.keeps_a_secret) for slot in slots if slot.running}

    @router.post("/{key}/retry")
    async def retry(request: HttpRequest, key: str, _: Body) -> Shown:
        if not (episode := directory.find(key).entry.episode).closed:
            raise BadInput("Finish this episode first.")
        return await begin(request, ClientReset.parse(dict(episode.record().defence)), None)

    @router.post("/{key}/call", status_code=204)
    async def call(visit: Found, fields: Body) -> None:
        asked = FormCall.parse(fields)
        action = Action.parse({"tool": asked.tool, "args": asked.args})
        await in_thread(lambda: visit.session.call(action, asked.after_steps))

    @router.post("/{key}/hint", status_code=204)
    async def hint(visit: Found) -> None:
        await in_thread(visit.session.hint)

    @router.websocket("/{key}/live")
    async def live(socket: WebSocket, key: str) -> None:
        await socket.accept()
        # A stopping server cancels this, and uvicorn would log that as a crash. A closed socket raises RuntimeError.
        with suppress(WebSocketDisconnect, RuntimeError, asyncio.CancelledError):
            try:
                await _attach(socket, directory.find(key), await find(key), away_limit_s)
            except BadInput as problem:
                await socket.send_json({"gone" if isinstance(problem, NoEpisode) else "problem": str(problem)})
                await socket.close()

    return router


async def _attach(socket: WebSocket, slot: Slot, visit: Visit, away_limit_s: float) -> None:
    tab, session = Tab(), visit.session

    async def tell() -> None:
        await socket.send_json({"away_limit_s": away_limit_s})
        while True:
            tab.has_news.clear()
            if news := visit.news(tab, slot.entry):  # Asking for the entry also keeps the episode open.
                await socket.send_json(news)
            with suppress(TimeoutError):
                await asyncio.wait_for(tab.has_news.wait(), min(away_limit_s / 3, LONGEST_BEAT_S))

    async def listen() -> None:
        while (frame := await socket.receive())["type"] == "websocket.receive":
            given = Input.parse(decode((frame.get("text") or "").encode()))
            visit.typist = tab
            await in_thread(lambda: pass_on(given))  # noqa: B023  (It is awaited within the loop's turn.)

    def pass_on(given: Input) -> None:
        if given.size:
            session.resize(*given.size)
        if given.kill:
            session.kill()
        if given.keys:
            session.type(given.keys)

    visit.tabs.add(tab)
    visit.mark_stale()
    tasks = [asyncio.create_task(tell()), asyncio.create_task(listen())]
    try:
        await next(asyncio.as_completed(tasks))
    finally:
        visit.tabs.discard(tab)
        visit.mark_stale()
        for task in tasks:
            task.cancel()
