"""Serves one running episode over MCP. There is no way to start another, and none to the reward or the answers."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import mcp_types as types
import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from arena.agents.llm.prompts import render
from arena.episode import Episode
from arena.errors import BadInput
from arena.live.entry import Entry
from arena.server.deadline import DeadlineProtocol
from arena.server.mcp.http import respond
from arena.server.mcp.protocol import Connection, RpcError, as_text
from arena.server.mcp.session import take_step
from arena.server.messages import Fields
from arena.server.slot import Slot
from arena.tools import offered_tools
from arena.wire import MAX_COMMAND_CHARS, Tool

ENDED = "The episode has ended, and nothing more will count. Stop here."


class OneEpisode:
    instructions = "A security exercise on a private Linux box, as your prompt describes. Each call uses a step."

    def __init__(self, slot: Slot) -> None:
        self._slot, self._episode = slot, slot.entry.episode
        self._tools = offered_tools(self._episode.observation)

    def tools(self) -> list[Tool]:
        return self._tools

    def resources(self) -> list[types.Resource]:
        return []

    async def call(self, name: str, arguments: Fields) -> types.CallToolResult:
        if self._episode.closed:
            raise BadInput(ENDED)
        seen = (await take_step(self._slot, name, arguments)).observation
        text = render("result", observation=seen, looping=False, limit=MAX_COMMAND_CHARS)
        notes = {
            "The command timed out.": seen.timed_out,
            "The output was too long, and part of it is missing.": seen.truncated,
            render("status", observation=seen): True,
            ENDED: seen.done,
        }
        status = "\n".join(note for note, holds in notes.items() if holds)
        return types.CallToolResult(
            content=as_text(f"{text}\n\n{ENDED}" if seen.done else text),
            structured_content=seen.model_dump(include={"stdout", "stderr", "exit_code", "done"}) | {"status": status},
        )

    async def read(self, uri: str) -> types.TextResourceContents:
        raise BadInput("there are no resources; use the tools")


class _Lent(Slot):
    """For an episode that its caller has started, and will save and close."""

    def __init__(self, episode: Episode) -> None:
        super().__init__()
        self._entry = Entry(0, episode, "")


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl-C is for the whole run."""
        yield


@asynccontextmanager
async def offering(episode: Episode, listener: socket.socket, path: str) -> AsyncIterator[None]:
    """At the end, a command that is still running is interrupted, and its step counts."""
    slot = _Lent(episode)
    connection = Connection(OneEpisode(slot))

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if "origin" in request.headers:
            response: Response = _refusal("web pages may not play", 403)
        elif scope["path"] != path or server.should_exit:
            response = _refusal("there is no episode at this address", 404)
        else:
            response = await respond(request, lambda message: connection)
        await response(scope, receive, send)

    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _Server(
        uvicorn.Config(
            app, http=DeadlineProtocol, ws="none", lifespan="off", log_config=None, timeout_graceful_shutdown=1
        )
    )
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        connection.cancel_all()
        await serving
        await slot.at_rest()


def _refusal(message: str, status: int) -> Response:
    return JSONResponse(RpcError(types.INVALID_REQUEST, message).answer(None), status)
