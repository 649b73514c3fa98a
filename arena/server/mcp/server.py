"""The protocol's side: tools, resources and errors, on the official SDK."""

from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, TypeVar

import anyio
from mcp import McpError, types
from mcp.server.lowlevel import Server
from mcp.server.lowlevel.helper_types import ReadResourceContents
from pydantic import AnyUrl

from arena.errors import BadInput
from arena.runs.plan import parse_seed
from arena.server.failures import explain
from arena.server.mcp.session import McpSession, text_of, tools_on_offer
from arena.server.messages import ClientReset
from arena.server.slots import Slots
from arena.server.threads import in_thread

T = TypeVar("T")
INSTRUCTIONS = "A security exercise on a private Linux box. Call start_episode, then do as its briefing says."
RESOURCES = {
    "case://notes": ("notes", "The case file of a supply-chain episode.", "text/markdown"),
    "case://inbox": ("inbox", "Its inbox, with one message on each line.", "application/jsonl"),
}


def make_server(slots: Slots, chosen: ClientReset | None = None) -> Server[McpSession, Any]:
    """Each MCP session has its own episode, which ends with it."""

    @asynccontextmanager
    async def session_of(_: object) -> AsyncIterator[McpSession]:
        session = McpSession(slots)
        try:
            yield session
        finally:
            with anyio.CancelScope(shield=True):
                await session.leave()

    server: Server[McpSession, Any] = Server("threat-arena", version("threat-arena"), INSTRUCTIONS, lifespan=session_of)

    def choice() -> ClientReset | None:
        request = server.request_context.request
        fields = dict(request.query_params) if request else {}
        numbers = {name: parse_seed(fields[name]) for name in ("seed", "max_steps") if name in fields}
        return ClientReset.parse(fields | numbers) if fields else chosen

    async def list_tools() -> list[types.Tool]:
        offered = tools_on_offer(choice())
        return [
            types.Tool(name=each.name, description=each.description, inputSchema=each.parameters) for each in offered
        ]

    async def call_tool(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            reply = await _unless_cancelled(server.request_context.lifespan_context.call(name, arguments, choice()))
        except Exception as error:
            return types.CallToolResult(content=_text(explain(error).message), isError=True)
        # After an attacker's turn, the defender's begins with a briefing of its own.
        is_start = reply.reward is None and not reply.done
        result = reply.observation.result
        left_out: dict[str, Any] = {"reward": True, "result": {"breakdown"}}
        left_out |= {} if is_start else {"briefing": True, "tools": True}
        return types.CallToolResult(
            content=_text(text_of(reply, is_start=is_start)),
            structuredContent=reply.observation.model_dump(mode="json", exclude=left_out),
            _meta={"reward": reply.reward, "breakdown": result and result.breakdown},  # Hosts keep this from the model.
        )

    async def list_resources() -> list[types.Resource]:
        return [
            types.Resource(uri=AnyUrl(uri), name=name, description=description, mimeType=kind)
            for uri, (name, description, kind) in RESOURCES.items()
        ]

    async def read_resource(uri: AnyUrl) -> Iterable[ReadResourceContents]:
        try:
            if str(uri) not in RESOURCES:
                raise BadInput(f"there is no such resource; choose from {', '.join(RESOURCES)}")
            name, _, kind = RESOURCES[str(uri)]
            episode = server.request_context.lifespan_context.slot.entry.episode
            documents = await _unless_cancelled(in_thread(episode.documents))
            if not documents or name not in documents:
                raise BadInput("only a running supply-chain episode has a case file and an inbox, between its steps")
        except Exception as error:
            raise McpError(types.ErrorData(code=types.INVALID_PARAMS, message=explain(error).message)) from None
        return [ReadResourceContents(documents[name], kind)]

    untyped: Any = server  # The SDK's decorators have no annotations.
    untyped.list_tools()(list_tools)
    untyped.call_tool(validate_input=False)(call_tool)  # The episode's own messages list what is valid.
    untyped.list_resources()(list_resources)
    untyped.read_resource()(read_resource)
    return server


async def _unless_cancelled(work: Awaitable[T]) -> T:
    """The SDK answers a cancelled request itself, and ends the session if we answer it too."""
    try:
        return await work
    finally:
        await anyio.lowlevel.checkpoint_if_cancelled()  # The work may have ended just as the cancellation came.


def _text(text: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=text)]
