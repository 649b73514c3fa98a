"""The two ways to reach the MCP server."""

import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from anyio import BrokenResourceError, ClosedResourceError
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from arena.live.board import Board
from arena.pool import Pool
from arena.server.ahead import Ahead
from arena.server.mcp.server import make_server
from arena.server.messages import MAX_REQUEST_BYTES, ClientReset
from arena.server.recorder import Recorder
from arena.server.settings import LINGER_S
from arena.server.slots import Slots

PATH = "/mcp/play"  # `openenv validate` expects something else of /mcp itself.
CLIENT_LEFT = (BrokenResourceError, ClosedResourceError, ClientDisconnect)


def _is_news(record: logging.LogRecord) -> bool:
    """The SDK logs a traceback when a client ends its session with a stream open, or hangs up. Both are normal."""
    return not (record.exc_info and isinstance(record.exc_info[1], CLIENT_LEFT))


logging.getLogger("mcp.server.streamable_http").addFilter(_is_news)


class HttpTransport:
    """An ASGI app."""

    def __init__(self, slots: Slots) -> None:
        self._server, self._idle_limit_s = make_server(slots), slots.idle_limit_s

    @asynccontextmanager
    async def in_service(self) -> AsyncIterator[None]:
        self._manager = StreamableHTTPSessionManager(
            self._server, session_idle_timeout=self._idle_limit_s + LINGER_S, max_request_body_size=MAX_REQUEST_BYTES
        )
        async with self._manager.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answered = False

        async def send_once(message: Message) -> None:
            """If a session ends just after a notification is acknowledged, the SDK answers that a second time."""
            nonlocal answered
            if not answered:
                answered = message["type"] == "http.response.body" and not message.get("more_body")
                await send(message)

        with suppress(*CLIENT_LEFT):
            await self._manager.handle_request(scope, receive, send_once)


async def serve_stdio(chosen: ClientReset | None, pool: Pool, out: Path) -> None:
    """Until standard input closes. With one client, no idle episode is in anybody's way."""
    server = make_server(Slots(1, math.inf, Board(), Ahead(pool, 0), Recorder(out, pool)), chosen)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
