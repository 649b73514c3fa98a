"""The MCP sessions of a server, and how a client finds its own when the protocol keeps none."""

import secrets
import time
from collections import OrderedDict
from weakref import WeakValueDictionary

import mcp_types as types

from arena.server.failures import NoEpisode, ServerFull
from arena.server.mcp.protocol import Connection, as_text
from arena.server.mcp.session import INSTRUCTIONS, RESOURCES, McpSession, StartEpisode, tools_on_offer
from arena.server.messages import ClientReset, Fields, take_episode_id
from arena.server.settings import LINGER_S
from arena.server.slots import Slots
from arena.wire import Tool

MAX_SESSIONS = 10_000
EPISODE_ID = {"type": "string", "description": "As start_episode gave it."}


class Kept(McpSession):
    def __init__(self, slots: Slots, chosen: ClientReset | None) -> None:
        super().__init__(slots, chosen)
        self.id = secrets.token_hex(16)
        self.connection = Connection(self)
        self.heard = time.monotonic()
        self.played_unnamed = False


class Sessions:
    """One that has long been silent is forgotten. By then the server has closed its episode."""

    def __init__(self, slots: Slots) -> None:
        self._slots = slots
        self._by_id: OrderedDict[str, Kept] = OrderedDict()  # The longest silent comes first.
        self.latest: WeakValueDictionary[str, Kept] = WeakValueDictionary()  # By cookie.

    def open(self, chosen: ClientReset | None = None) -> Kept:
        too_old = time.monotonic() - self._slots.idle_limit_s - LINGER_S
        while self._by_id and next(iter(self._by_id.values())).heard < too_old:
            self._by_id.popitem(last=False)
        if len(self._by_id) >= MAX_SESSIONS:
            raise ServerFull(f"the server has {MAX_SESSIONS:,} MCP sessions; try again when one has ended")
        if self._slots.public:
            self._slots.public.sessions.take("MCP sessions")
        session = Kept(self._slots, chosen)
        self._by_id[session.id] = session
        return session

    def find(self, session_id: str | None) -> Kept | None:
        if session := self._by_id.get(session_id or ""):
            session.heard = time.monotonic()
            self._by_id.move_to_end(session.id)
        return session

    def forget(self, session: Kept) -> None:
        self._by_id.pop(session.id, None)

    async def end(self, session: Kept) -> None:
        self.forget(session)
        session.connection.cancel_all()
        await session.leave()

    def cancel_all(self) -> None:
        for session in self._by_id.values():
            session.connection.cancel_all()


class Stateless:
    """One request of the current specification. It names its episode, or means the last that its client started."""

    instructions = INSTRUCTIONS

    def __init__(self, sessions: Sessions, cookie: str) -> None:
        self._sessions, self._cookie = sessions, cookie
        latest = sessions.latest.get(cookie)
        self._latest = sessions.find(latest.id) if latest else None

    def tools(self) -> list[Tool]:
        start, *others = tools_on_offer(None)
        again = EPISODE_ID | {"description": "An earlier episode to end, and to start this one in place of."}
        return [_with_id(start, again), *(_with_id(tool, EPISODE_ID) for tool in others)]

    def resources(self) -> list[types.Resource]:
        return RESOURCES

    async def call(self, name: str, arguments: Fields) -> types.CallToolResult:
        named = take_episode_id(arguments)
        if name == StartEpisode.tool_name():
            return await self._start(named, arguments)
        session = self._find(named)
        session.played_unnamed = named is None
        return await session.call(name, arguments)

    async def read(self, uri: str) -> types.TextResourceContents:
        document, _, named = uri.partition("?episode_id=")
        return (await self._find(named or None).read(document)).model_copy(update={"uri": uri})

    def _find(self, named: str | None) -> Kept:
        if session := self._latest if named is None else self._sessions.find(named):
            return session
        raise NoEpisode("there is no such episode; call start_episode first, and send the episode_id that it gives")

    async def _start(self, named: str | None, arguments: Fields) -> types.CallToolResult:
        # A client that plays without ids has only one episode at a time.
        replaces = named is not None or bool(self._latest and self._latest.played_unnamed)
        session = self._find(named) if replaces else self._sessions.open()
        try:
            result = await session.call(StartEpisode.tool_name(), arguments)
        except BaseException:
            if not replaces:
                self._sessions.forget(session)
            raise
        self._sessions.latest[self._cookie] = session
        result.content += as_text(f'Send "episode_id": "{session.id}" with every call.')
        result.structured_content |= {"episode_id": session.id}
        return result


def _with_id(tool: Tool, schema: Fields) -> Tool:
    properties = tool.parameters.get("properties", {}) | {"episode_id": schema}
    return tool.model_copy(update={"parameters": tool.parameters | {"properties": properties}})
