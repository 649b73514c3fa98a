"""OpenEnv's protocol on `/ws`: one connection plays one episode at a time.

We use the framework's messages and not its handler, which never evicts a silent client, passes the text of any
exception on, and hangs up on some bad input.
"""

import asyncio
from asyncio import CancelledError
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from openenv.core.env_server import WSErrorResponse, WSObservationResponse, WSStateResponse

from arena.server.failures import NoEpisode, UnknownType, explain
from arena.server.messages import (
    MAX_REQUEST_BYTES,
    ClientReset,
    Fields,
    State,
    as_object,
    decode,
    parse_move,
    take_episode_id,
)
from arena.server.settings import LINGER_S
from arena.server.slot import Slot
from arena.server.slots import Slots

READ_AHEAD = 16  # Messages. Reading on during a command is how a hang-up is noticed.


def websocket_routes(slots: Slots) -> APIRouter:
    router = APIRouter()

    @router.websocket("/ws")
    async def play(socket: WebSocket) -> None:
        await Connection(socket, slots).serve()

    return router


class Connection:
    """Takes a slot at its first reset, so one that only connects costs nobody anything."""

    def __init__(self, socket: WebSocket, slots: Slots) -> None:
        self._socket = socket
        self._slots = slots
        self._slot: Slot | None = None
        self._inbox: asyncio.Queue[bytes] = asyncio.Queue(READ_AHEAD)

    async def serve(self) -> None:
        await self._socket.accept()
        listening, answering = asyncio.create_task(self._listen()), asyncio.create_task(self._answer_all())
        # A stopping server cancels a running step, and uvicorn would log that as a crash.
        with suppress(WebSocketDisconnect, CancelledError):
            try:
                await asyncio.wait([listening, answering], return_when=asyncio.FIRST_COMPLETED)
            finally:
                listening.cancel()
                answering.cancel()
                if self._slot:
                    await self._slots.close(self._slot, "with its connection")
            await answering
            await self._socket.close()

    async def _listen(self) -> None:
        while (frame := await self._socket.receive())["type"] != "websocket.disconnect":
            raw = frame.get("bytes") or (frame.get("text") or "").encode()
            await self._inbox.put(raw[: MAX_REQUEST_BYTES + 1])  # That is enough to refuse it by.

    async def _answer_all(self) -> None:
        """Until the client asks to close, or has long been silent."""
        while True:
            try:
                async with asyncio.timeout(self._slots.idle_limit_s + (LINGER_S if self._slot else 0)):
                    raw = await self._inbox.get()
            except TimeoutError:
                return
            if not (answer := await self._answer(raw)):
                return
            await self._socket.send_text(answer.model_dump_json())

    async def _answer(self, raw: bytes) -> WSObservationResponse | WSStateResponse | WSErrorResponse | None:
        try:
            message = decode(raw)
            match message.get("type"):
                case "reset":
                    return WSObservationResponse(data=await self._reset(as_object(message.get("data", {}), '"data"')))
                case "step":
                    return WSObservationResponse(data=await self._step(message.get("data", {})))
                case "state":
                    return WSStateResponse(data=(self._slot.state() if self._slot else State()).model_dump())
                case "close":
                    return None
            raise UnknownType('"type" must be "reset", "step", "state" or "close"')
        except Exception as error:
            failure = explain(error)
            return WSErrorResponse(data={"message": failure.message, "code": failure.code})

    async def _reset(self, fields: Fields) -> Fields:
        # Here an id is only a label that the caller may choose: nothing but this connection reaches the episode.
        label = take_episode_id(fields)
        self._slot = await self._slots.open(ClientReset.parse(fields), self._slot, "WebSocket client", label)
        return self._slot.reply().dump()

    async def _step(self, sent: object) -> Fields:
        if self._slot is None:
            raise NoEpisode("this connection has no episode; reset first (an episode ends when its connection drops)")
        return (await self._slot.step(parse_move(sent))).dump()
