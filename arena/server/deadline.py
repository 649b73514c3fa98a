"""Drops a connection whose request does not arrive. Uvicorn itself would wait for ever."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

REQUEST_TIMEOUT_S = 30.0


class DeadlineProtocol(H11Protocol):
    """The time is for the whole request, so sending a byte now and then does not extend it."""

    _timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(REQUEST_TIMEOUT_S, self._drop_if_incomplete)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(REQUEST_TIMEOUT_S, self._drop_if_incomplete)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _drop_if_incomplete(self) -> None:
        # A WebSocket's connection has passed to another protocol.
        if self.transport.get_protocol() is self and self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self.transport.abort()
