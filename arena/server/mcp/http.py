"""MCP's streamable HTTP: one message in each POST, and its answer."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator, Callable

import mcp_types as types
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS
from sse_starlette import EventSourceResponse
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from arena.server.mcp.protocol import Connection, Message, RpcError, cancelled, unsupported
from arena.server.messages import MAX_REQUEST_BYTES, Fields

NO_SESSION = -32001
STATUS = {types.METHOD_NOT_FOUND: 404, NO_SESSION: 404, types.INTERNAL_ERROR: 503}  # The others are 400.
NAMED_BY = {"tools/call": "name", "resources/read": "uri"}


async def respond(request: Request, connect: Callable[[Message], Connection]) -> Response:
    """`connect` finds whose message it is."""
    if request.method != "POST":  # The server has nothing to say unasked, so it offers no stream for that.
        return Response(status_code=405, headers={"Allow": "POST"})
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return JSONResponse(RpcError(types.INVALID_REQUEST, "send Content-Type: application/json").answer(None), 415)
    message, raw = None, bytearray()
    try:
        async for piece in request.stream():
            raw += piece
            if len(raw) > MAX_REQUEST_BYTES:
                break
        message = Message.parse(bytes(raw))
        if message.id is not None:
            _check_headers(request.headers, message)
        answering = connect(message).take(message)
    except ClientDisconnect:
        return Response(status_code=400)
    except RpcError as error:
        status = 413 if len(raw) > MAX_REQUEST_BYTES else STATUS.get(error.error.code, 400)
        return JSONResponse(error.answer(message.id if message else None), status)
    if answering is None:
        return Response(status_code=202)
    if message.method == "tools/call" and "text/event-stream" in request.headers.get("accept", ""):
        return EventSourceResponse(_events(message, answering))  # Its pings keep a long command's client waiting.
    answer = await _answer(message, answering)
    failed = message.version and "error" in answer
    return JSONResponse(answer, STATUS.get(answer["error"]["code"], 400) if failed else 200)


def _check_headers(headers: Headers, message: Message) -> None:
    """The current specification repeats parts of a request in its headers, for proxies, and they must agree."""
    version = headers.get("mcp-protocol-version")
    if message.version is None:
        if version in MODERN_PROTOCOL_VERSIONS:
            raise RpcError(types.INVALID_PARAMS, f"params._meta must hold {types.PROTOCOL_VERSION_META_KEY}")
        if version not in (None, *HANDSHAKE_PROTOCOL_VERSIONS) and message.method != "initialize":
            raise unsupported(version or "", [*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS])
        return
    repeated = {"MCP-Protocol-Version": message.version, "Mcp-Method": message.method}
    if isinstance(name := message.params.get(NAMED_BY.get(message.method, "")), str):
        repeated["Mcp-Name"] = name
    for header, value in repeated.items():
        if headers.getlist(header) not in ([value], [f"=?base64?{base64.b64encode(value.encode()).decode()}?="]):
            raise RpcError(types.HEADER_MISMATCH, f"send the header {header} once, with the value in the request")
    message.request()  # A stream's status is sent before its answer is known.


async def _answer(message: Message, answering: asyncio.Task[Fields]) -> Fields:
    try:
        await asyncio.wait([answering])
    finally:
        if message.version:  # Since the current specification, hanging up cancels a request.
            answering.cancel()
    return cancelled(message) if answering.cancelled() else answering.result()


async def _events(message: Message, answering: asyncio.Task[Fields]) -> AsyncIterator[dict[str, str]]:
    yield {"event": "message", "data": json.dumps(await _answer(message, answering))}
