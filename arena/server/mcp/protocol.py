"""MCP's requests and answers, in its current specification and in those that begin with a handshake.

The messages are the official SDK's. Its server is not used, because the only one that knows the current
specification is in mcp 2, and OpenEnv cannot be installed beside that.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Protocol

import mcp_types as types
from mcp_types import methods
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION, MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError
from pydantic_core import from_json

from arena.server.failures import explain
from arena.server.messages import MAX_REQUEST_BYTES, Fields
from arena.wire import Tool, first_problem

SERVER = types.Implementation(name="threat-arena", version=metadata.version("threat-arena"))
MAX_UNDER_WAY = 32  # A call outlasts its HTTP request, so no limit on connections bounds these.
CAPABILITIES = types.ServerCapabilities(tools=types.ToolsCapability(), resources=types.ResourcesCapability())


class Session(Protocol):
    """What one client is offered."""

    @property
    def instructions(self) -> str: ...

    def tools(self) -> list[Tool]: ...

    def resources(self) -> list[types.Resource]: ...

    async def call(self, name: str, arguments: Fields) -> types.CallToolResult: ...

    async def read(self, uri: str) -> types.TextResourceContents: ...


class RpcError(Exception):
    def __init__(self, code: int, message: str, data: Any = None) -> None:
        self.error = types.ErrorData(code=code, message=message, data=data)

    def answer(self, request_id: types.RequestId | None) -> Fields:
        return {"jsonrpc": "2.0", "id": request_id, "error": self.error.model_dump(exclude_none=True)}


def unsupported(version: str, supported: Sequence[str], reason: str = "") -> RpcError:
    message = f"{reason or 'Unsupported protocol version'}; use {' or '.join(supported)}"
    return RpcError(types.UNSUPPORTED_PROTOCOL_VERSION, message, {"supported": [*supported], "requested": version[:40]})


@dataclass(frozen=True)
class Message:
    """A request, or with no id a notification."""

    method: str
    params: Fields
    id: types.RequestId | None

    @classmethod
    def parse(cls, raw: bytes) -> "Message":
        if len(raw) > MAX_REQUEST_BYTES:
            raise RpcError(types.INVALID_REQUEST, f"the message is over {MAX_REQUEST_BYTES:,} bytes")
        try:
            fields = from_json(raw)
        except ValueError as error:
            raise RpcError(types.PARSE_ERROR, f"send JSON in UTF-8, with no lone surrogates: {error}") from None
        kind = types.JSONRPCRequest if isinstance(fields, dict) and "id" in fields else types.JSONRPCNotification
        try:
            sent = kind.model_validate(fields)
        except ValidationError as error:
            raise RpcError(types.INVALID_REQUEST, f"send one JSON-RPC request: {first_problem(error)}") from None
        return cls(sent.method, sent.params or {}, fields.get("id"))

    @property
    def version(self) -> str | None:
        """Each request of the current specification names its own. One that follows a handshake does not."""
        meta = self.params.get("_meta")
        named = meta.get(types.PROTOCOL_VERSION_META_KEY) if isinstance(meta, dict) else None
        return None if named is None else str(named)

    def request(self) -> types.Request[Any, Any]:
        if self.version not in (None, *MODERN_PROTOCOL_VERSIONS):
            raise unsupported(self.version or "", MODERN_PROTOCOL_VERSIONS)
        try:
            return methods.parse_client_request(self.method, self.version or LATEST_HANDSHAKE_VERSION, self.params)
        except KeyError:
            raise _no_method(self.method) from None
        except ValidationError as error:
            raise RpcError(types.INVALID_PARAMS, first_problem(error)) from None


class Connection:
    """Answers one client's requests side by side, so that it can cancel them."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._under_way: dict[asyncio.Task[Fields], types.RequestId] = {}

    def take(self, message: Message) -> asyncio.Task[Fields] | None:
        """The answer to come. A notification has none."""
        if message.id is None:
            if message.method == "notifications/cancelled":
                for task, request_id in self._under_way.items():
                    if request_id == message.params.get("requestId"):
                        task.cancel()
            return None
        task = asyncio.create_task(self._answer(message))
        self._under_way[task] = message.id
        task.add_done_callback(self._under_way.pop)
        return task

    def cancel_all(self) -> None:
        for task in self._under_way:
            task.cancel()

    async def _answer(self, message: Message) -> Fields:
        try:
            if len(self._under_way) > MAX_UNDER_WAY:
                raise RpcError(types.INVALID_REQUEST, f"{MAX_UNDER_WAY} requests are under way; wait for their answers")
            result = await self._result(message.request())
        except RpcError as error:
            return error.answer(message.id)
        except Exception as error:
            return RpcError(types.INVALID_PARAMS, explain(error).message).answer(message.id)
        fields = result.model_dump(by_alias=True, mode="json", exclude_none=True)
        fields = methods.serialize_server_result(message.method, message.version or LATEST_HANDSHAKE_VERSION, fields)
        named = {types.SERVER_INFO_META_KEY: SERVER.model_dump(exclude_none=True)} if message.version else {}
        if meta := (result.meta or {}) | named:
            fields["_meta"] = meta
        return {"jsonrpc": "2.0", "id": message.id, "result": fields}

    async def _result(self, request: types.Request[Any, Any]) -> types.Result:
        session = self._session
        match request:
            case types.DiscoverRequest():
                return types.DiscoverResult(
                    supported_versions=[*MODERN_PROTOCOL_VERSIONS],
                    capabilities=CAPABILITIES,
                    instructions=session.instructions,
                )
            case types.InitializeRequest():
                asked = request.params.protocol_version
                return types.InitializeResult(
                    protocol_version=asked if asked in HANDSHAKE_PROTOCOL_VERSIONS else LATEST_HANDSHAKE_VERSION,
                    capabilities=CAPABILITIES,
                    server_info=SERVER,
                    instructions=session.instructions,
                )
            case types.PingRequest():
                return types.EmptyResult()
            case types.ListToolsRequest():
                return types.ListToolsResult(tools=[_described(tool) for tool in session.tools()])
            case types.CallToolRequest():
                try:
                    return await session.call(request.params.name, request.params.arguments or {})
                except Exception as error:
                    return types.CallToolResult(content=as_text(explain(error).message), is_error=True)
            case types.ListResourcesRequest():
                return types.ListResourcesResult(resources=session.resources())
            case types.ListResourceTemplatesRequest():
                return types.ListResourceTemplatesResult(resource_templates=[])
            case types.ReadResourceRequest():
                return types.ReadResourceResult(contents=[await session.read(request.params.uri)])
        raise _no_method(request.method)


def cancelled(message: Message) -> Fields:
    """Clients that begin with a handshake may go on waiting for a request that they have cancelled."""
    return RpcError(0, "Request cancelled").answer(message.id)


def as_text(text: str) -> list[types.ContentBlock]:
    return [types.TextContent(text=text)]


def _described(tool: Tool) -> types.Tool:
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters)


def _no_method(method: str) -> RpcError:
    return RpcError(types.METHOD_NOT_FOUND, f"there is no method {method[:64]!r} in this version of the protocol")
