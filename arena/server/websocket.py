"""OpenEnv's protocol on `/ws`: one connection plays one episode at a time.

We use the framework's messages and not its handler, which never evicts a silent client, passes the text of any
exception on, and hangs up on some bad input.
"""

from asyncio import CancelledError
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from openenv.core.env_server import WSErrorResponse, WSObservationResponse, WSStateResponse

from arena.server.failures import NoEpisode, UnknownType, explain
from arena.server.messages import (
    ClientReset,
    Fields,
    State,
    as_object,
    decode,
    parse_action,
    take_episode_id,
)
from arena.server.slot import Slot
from arena.server.slots import Slots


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

    async def serve(self) -> None:
        await self._socket.accept()
        # A stopping server cancels a running step, and uvicorn would log that as a crash.
        with suppress(WebSocketDisconnect, CancelledError):
            try:
                while answer := await self._answer(await self._receive()):
                    await self._socket.send_text(answer.model_dump_json())
            finally:
                if self._slot:
                    await self._slots.close(self._slot, "with its connection")
            await self._socket.close()

    async def _receive(self) -> bytes:
        frame = await self._socket.receive()
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return frame.get("bytes") or (frame.get("text") or "").encode()

    async def _answer(self, raw: bytes) -> WSObservationResponse | WSStateResponse | WSErrorResponse | None:
        try:
            message = decode(raw)
            match message.get("type"):
                case "reset":
                    return WSObservationResponse(data=await self._reset(_data(message)))
                case "step":
                    return WSObservationResponse(data=await self._step(_data(message)))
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

    async def _step(self, fields: Fields) -> Fields:
        action = parse_action(fields)
        if self._slot is None:
            raise NoEpisode("this connection has no episode; reset first (an episode ends when its connection drops)")
        return (await self._slot.step(action)).dump()


def _data(message: Fields) -> Fields:
    return as_object(message.get("data", {}), '"data"')
