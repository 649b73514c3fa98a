"""On a public server, works out who is calling, and keeps each visitor's traffic within bounds."""

import asyncio
from collections import Counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.server.failures import OverLimit
from arena.server.http import explained
from arena.server.public import VISITOR, Rate, visitor_at

OPEN_AT_ONCE = 32
BURST, BURST_SPAN_S = 600, 20  # Each key that a person presses is a message.
BYTES_PER_MESSAGE = 2**14  # A longer one counts as several.


class Throttle:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open: Counter[str] = Counter()
        self._messages = Rate(BURST, BURST_SPAN_S)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A page asks for dozens of static files at once.
        if scope["type"] == "lifespan" or scope["path"] == "/health" or scope["path"].startswith("/static/"):
            return await self._app(scope, receive, send)
        visitor = visitor_at(scope["client"][0] if scope.get("client") else "")
        VISITOR.set(visitor)
        try:
            if self._open[visitor] >= OPEN_AT_ONCE:
                raise OverLimit(f"your address has {OPEN_AT_ONCE} connections open to this server; close some")
            self._messages.take("requests")
        except OverLimit as refusal:
            return await explained(refusal)(scope, receive, send)

        async def receive_slowly() -> Message:
            """What comes too fast on an open connection is put off, since a refusal would end its episode."""
            message = await receive()
            size = len(message.get("body") or message.get("bytes") or message.get("text") or "")
            if amount := size / BYTES_PER_MESSAGE + (message["type"] == "websocket.receive"):
                self._messages.spend(amount)
                await asyncio.sleep(self._messages.wait_s(0))
            return message

        self._open[visitor] += 1
        try:
            await self._app(scope, receive_slowly, send)
        finally:
            self._open[visitor] -= 1
            if not self._open[visitor]:
                del self._open[visitor]
