"""The routes behind `/dashboard`: a feed of what has changed, and the bridge's way back."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict

from fastapi import APIRouter, Depends, WebSocket, WebSocketDisconnect
from pydantic import Field

from arena.breakdown import FleetView
from arena.curriculum.stats import read_stats
from arena.errors import ArenaError
from arena.live.board import Board
from arena.live.entry import Entry, Shown
from arena.server.http import Body, ExplainedRoute
from arena.server.key import Key
from arena.server.slots import Slots
from arena.server.threads import in_thread
from arena.wire import Request

# Changes are gathered for this long, so that a busy server costs an onlooker ten messages a second and no more.
BEAT_S = 0.1
PROCESSES_EVERY_S = 1.0


class Answer(Request):
    id: str
    reply: str = Field(min_length=1)


def dashboard_routes(board: Board, slots: Slots, key: Key) -> APIRouter:
    router = APIRouter(prefix="/dashboard", route_class=ExplainedRoute, include_in_schema=False)

    @router.websocket("/feed")
    async def feed(socket: WebSocket) -> None:
        if not key.opens(socket):
            return await socket.close()  # Before it is accepted, this answers 403.
        await socket.accept()
        onlooker = Onlooker(board, slots)

        async def push() -> None:
            with suppress(WebSocketDisconnect, RuntimeError):  # Both mean that the socket has closed.
                while not board.run or board.run.state == "running":
                    if news := onlooker.news():
                        await socket.send_json(news)
                    await asyncio.sleep(BEAT_S)
                for news in await in_thread(lambda: list(onlooker.farewell())):
                    await socket.send_json(news)
                await socket.close()

        pushing = asyncio.create_task(push())
        try:
            with board.watched():
                while (message := await socket.receive())["type"] == "websocket.receive":
                    onlooker.watch(message.get("text") or "")
        finally:
            pushing.cancel()

    @router.post("/reply", status_code=204, dependencies=[Depends(key.require)])
    async def reply(fields: Body) -> None:
        answer = Answer.parse(fields)
        board.bridge.answer(answer.id, answer.reply)

    return router


class Onlooker:
    """Remembers what one dashboard has been told."""

    def __init__(self, board: Board, slots: Slots) -> None:
        self._board, self._slots = board, slots
        self._told: Shown = {}
        self._versions: dict[int, tuple[object, bool]] = {}
        self._wanted = ""
        self._watched: Watched | None = None

    def watch(self, number: str) -> None:
        """The number of the episode whose transcript is open, or nothing. It need not have started yet."""
        self._wanted, self._watched = number, None

    def news(self) -> Shown:
        entries = self._board.entries()
        news = self._of_the_board(entries)
        for entry, masked in entries:
            if str(entry.number) == self._wanted:
                self._watched = self._watched or Watched(entry)
                if detail := self._watched.news(masked=masked):
                    news["detail"] = {"number": entry.number, **detail}
        return news

    def farewell(self) -> Iterator[Shown]:
        """A run's server ends with it, so the page is given every transcript and the curriculum as it now stands."""
        entries, run = self._board.entries(), self._board.run
        for entry, masked in entries:
            yield {"kept": {"number": entry.number, **Watched(entry).record(masked=masked)}}
        if run and run.curriculum:
            with suppress(ArenaError):  # The panel then keeps what it last read.
                yield {"curriculum": read_stats(run.curriculum).model_dump()}
        yield self._of_the_board(entries) | {"over": True}

    def _of_the_board(self, entries: list[tuple[Entry, bool]]) -> Shown:
        question, run = self._board.bridge.question, self._board.run
        versions = {entry.number: (entry.version, masked) for entry, masked in entries}
        load = {"slots": self._slots.taken, "capacity": self._slots.capacity, **self._board.throughput()}
        state = {
            "load": load,
            "question": question and asdict(question),
            "numbers": list(versions),
            "run": run and asdict(run),
        }
        news: Shown = {name: value for name, value in state.items() if self._told.get(name, ...) != value}
        changed = [pair for pair in entries if self._versions.get(pair[0].number) != versions[pair[0].number]]
        self._told, self._versions = state, versions
        if changed:
            news["rows"] = [entry.row(masked=masked) for entry, masked in changed]
        return news


class Watched:
    """The transcript, the fleet and the processes of the one episode that an onlooker has open."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self._view: tuple[bool, str] | None = None
        self._sent = 0
        self._running: Shown | None = None
        self._fleet: FleetView | None = None
        self._listing: asyncio.Future[list[Shown] | None] | None = None
        self._listed: list[Shown] | None = None
        self._listing_due = 0.0

    def news(self, *, masked: bool) -> Shown:
        news = self.record(masked=masked)
        # The true list would show what a tampered `ps` hides.
        if not masked and (listed := self._processes()) not in (None, self._listed):
            news["processes"] = self._listed = listed
        return news

    def record(self, *, masked: bool) -> Shown:
        """What is new, of all that can be told without asking the box."""
        news: Shown = {}
        if (view := (masked, self.entry.phase)) != self._view:  # Start again, so that what was hidden comes or goes.
            self._view, self._sent, self._listed = view, 0, None
            news["briefing"] = self.entry.episode.observation.briefing
        if steps := self.entry.transcript(self._sent, masked=masked):
            self._sent += len(steps)
            news["steps"] = steps
        if (fleet := self.entry.fleet(masked=masked)) is not self._fleet:
            news["fleet"] = self._fleet = fleet
        if (running := self.entry.running(masked=masked)) != self._running:
            news["running"] = self._running = running
        return news

    def _processes(self) -> list[Shown] | None:
        """Never waits, since the box may be busy."""
        if self._listing is None and time.monotonic() >= self._listing_due and not self.entry.episode.closed:
            self._listing = in_thread(self._list)
        if self._listing is None or not self._listing.done():
            return None
        listing, self._listing = self._listing, None
        self._listing_due = time.monotonic() + PROCESSES_EVERY_S
        return listing.result()

    def _list(self) -> list[Shown] | None:
        processes = self.entry.episode.processes()
        return None if processes is None else [asdict(process) for process in processes]
