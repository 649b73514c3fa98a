"""The two ways to reach the MCP server."""

import asyncio
import json
import math
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import mcp_types as types
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from arena.errors import BadInput
from arena.live.board import Board
from arena.pool import Pool
from arena.runs.plan import parse_seed
from arena.server.ahead import Ahead
from arena.server.failures import ServerFull
from arena.server.mcp.http import NO_SESSION, respond
from arena.server.mcp.protocol import Connection, Message, RpcError, cancelled, unsupported
from arena.server.mcp.session import McpSession
from arena.server.mcp.sessions import Kept, Sessions, Stateless
from arena.server.messages import MAX_REQUEST_BYTES, ClientReset, Fields
from arena.server.recorder import Recorder
from arena.server.slots import Slots
from arena.server.threads import in_thread

PATH = "/mcp/play"  # `openenv validate` expects something else of /mcp itself.
SESSION_HEADER = "Mcp-Session-Id"
COOKIE = "arena_mcp"
BLANK = (b"\n", b"\r\n")


class HttpTransport:
    """An ASGI app."""

    def __init__(self, slots: Slots) -> None:
        self._sessions = Sessions(slots)

    @asynccontextmanager
    async def in_service(self) -> AsyncIterator[None]:
        """A session's request outlives its HTTP connection, but not the server."""
        try:
            yield
        finally:
            self._sessions.cancel_all()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._respond(Request(scope, receive))
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        session = self._sessions.find(request.headers.get(SESSION_HEADER))
        if request.method == "DELETE":
            if session:
                await self._sessions.end(session)
            return Response(status_code=200 if session else 404)
        cookie = request.cookies.get(COOKIE) or secrets.token_hex(16)
        stateless = Stateless(self._sessions, cookie)

        def connect(message: Message) -> Connection:
            nonlocal session
            if message.version and request.query_params:  # Without a session, a model could start it again.
                raise unsupported(message.version, HANDSHAKE_PROTOCOL_VERSIONS, "A chosen episode needs a session")
            if message.version:
                return Connection(stateless)
            if message.method == "initialize":
                message.request()
                session = self._open(request)
            if session:
                return session.connection
            if SESSION_HEADER in request.headers:
                raise RpcError(NO_SESSION, "this session has ended; initialize another")
            if message.id is None:
                return Connection(stateless)
            raise RpcError(types.INVALID_REQUEST, f"initialize first, and send the {SESSION_HEADER} that it gives")

        response = await respond(request, connect)
        if session:
            response.headers[SESSION_HEADER] = session.id
        elif COOKIE not in request.cookies:
            response.set_cookie(COOKIE, cookie, path=PATH, httponly=True, samesite="strict")
        return response

    def _open(self, request: Request) -> Kept:
        fields = dict(request.query_params)
        try:
            numbers = {name: parse_seed(fields[name]) for name in ("seed", "max_steps") if name in fields}
            return self._sessions.open(ClientReset.parse(fields | numbers) if fields else None)
        except BadInput as problem:
            raise RpcError(types.INVALID_PARAMS, f"in the address, {problem}") from None
        except ServerFull as problem:
            raise RpcError(types.INTERNAL_ERROR, str(problem)) from None


async def serve_stdio(chosen: ClientReset | None, pool: Pool, out: Path) -> None:
    """Until standard input closes. With one client, no idle episode is in anybody's way."""
    session = McpSession(Slots(1, math.inf, Board(), Ahead(pool, 0), Recorder(out, pool)), chosen)
    connection = Connection(session)
    # Python aborts if it exits while a thread reads `sys.stdin` itself.
    incoming = os.fdopen(0, "rb", closefd=False)
    try:
        while line := await in_thread(lambda: _read_line(incoming)):
            try:
                if line not in BLANK and (answering := connection.take(message := Message.parse(line))):
                    answering.add_done_callback(partial(_write_answer, message))
            except RpcError as error:
                _write(error.answer(None))
    finally:
        connection.cancel_all()
        await session.leave()


def _read_line(incoming: BinaryIO) -> bytes:
    """Of a line that is too long, only enough to refuse it by."""
    line = rest = incoming.readline(MAX_REQUEST_BYTES + 1)
    while rest and not rest.endswith(b"\n"):
        rest = incoming.readline(MAX_REQUEST_BYTES)
    return line


def _write_answer(message: Message, answering: asyncio.Task[Fields]) -> None:
    if not answering.cancelled():
        _write(answering.result())
    elif not message.version:
        _write(cancelled(message))


def _write(answer: Fields) -> None:
    with suppress(BrokenPipeError):
        print(json.dumps(answer), flush=True)
