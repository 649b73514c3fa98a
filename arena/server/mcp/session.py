"""One MCP client's session. Every call but the start is a step of its episode."""

import asyncio
import json
from typing import Any

import mcp_types as types
from pydantic import Field

from arena.agents.llm.prompts import render
from arena.errors import BadInput
from arena.server.failures import NoEpisode
from arena.server.mcp.protocol import as_text
from arena.server.messages import ClientReset, Fields, Reply, bad_reply, decode
from arena.server.slot import Slot
from arena.server.slots import Slots
from arena.server.threads import in_thread
from arena.tools import Call, RunCommand, action_for, parse_arguments, unknown_tool
from arena.tracks.registry import tracks
from arena.wire import MAX_COMMAND_CHARS, Mode, Split, Tool

AGENT = "MCP client"
INSTRUCTIONS = "A security exercise on a private Linux box. Call start_episode, then do as its briefing says."
RESOURCES = [
    types.Resource(uri=f"case://{name}", name=name, description=description, mime_type=kind)
    for name, description, kind in (
        ("notes", "The case file of a supply-chain episode.", "text/markdown"),
        ("inbox", "Its inbox, with one message on each line.", "application/jsonl"),
    )
]


class StartEpisode(Call):
    """Start an episode, in place of any other, and get its briefing. Call this first."""

    task_id: str | list[str] = Field("T01", description="Such as T04, hunt-hard, soc-phishing or supply-chain.")
    seed: int | None = Field(None, description="Default: a new one.")
    split: Split | None = Field(None, description="The case must be of this split.")
    mode: Mode | None = Field(None, description="Default: blind for hunts, and otherwise coached.")
    max_steps: int | None = Field(None, description="Default: the task's own.")
    agent: str | None = Field(None, description="The name that the episode is saved under.")
    suite: str | None = Field(None, description="In place of a task and seed: play this suite's next case.")


START_CHOSEN = Tool(
    name=StartEpisode.tool_name(),
    description="Start the episode, and get its briefing. Call this first.",
    parameters={"type": "object", "properties": {}},
)


def tools_on_offer(chosen: ClientReset | None) -> list[Tool]:
    """Those of every track, because many clients ask only once."""
    listed = [tool.describe() for track in tracks().values() for tool in track.tools]
    finish, *_ = (tool for tool in listed if tool.name == "finish")
    finish = finish.model_copy(update={"description": "End the episode. Only hunts want arguments."})
    others = [tool for tool in listed if tool.name != finish.name]
    return [START_CHOSEN if chosen else StartEpisode.describe(), RunCommand.describe(), finish, *others]


class McpSession:
    """With `chosen`, the client gets that episode once, and never learns its task or seed."""

    instructions = INSTRUCTIONS

    def __init__(self, slots: Slots, chosen: ClientReset | None = None) -> None:
        self._slots, self._chosen = slots, chosen
        self._slot: Slot | None = None
        self._starting = asyncio.Lock()  # A client may send calls in parallel.

    def tools(self) -> list[Tool]:
        return tools_on_offer(self._chosen)

    def resources(self) -> list[types.Resource]:
        return RESOURCES

    async def call(self, name: str, arguments: Fields) -> types.CallToolResult:
        if name == StartEpisode.tool_name():
            return _result_of(await self._start(_within_limits(arguments)))
        if self._slot is None and name not in (names := [tool.name for tool in self.tools()]):
            raise unknown_tool(name, names)
        return _result_of(await take_step(self.slot, name, arguments))

    async def read(self, uri: str) -> types.TextResourceContents:
        return await read_document(self.slot, uri)

    @property
    def slot(self) -> Slot:
        if self._slot is None:
            raise NoEpisode(f"there is no episode yet; call {StartEpisode.tool_name()} first")
        return self._slot

    async def leave(self) -> None:
        async with self._starting:
            if self._slot:
                await self._slots.close(self._slot, "with its MCP session")

    async def _start(self, arguments: Fields) -> Reply:
        chosen = self._chosen
        reset = chosen or ClientReset.parse(parse_arguments(StartEpisode, arguments).model_dump(exclude_unset=True))
        async with self._starting:
            if chosen and self._slot:
                raise BadInput("this session plays one episode, and it has been started")
            self._slot = await self._slots.open(reset, self._slot, AGENT)
            return self._slot.reply()


async def take_step(slot: Slot, name: str, arguments: Fields) -> Reply:
    episode = slot.entry.episode
    try:
        action = action_for(name, _within_limits(arguments), episode.observation.tools)
    except BadInput as problem:
        # All tracks' tools are listed, so another's uses up the only try only where agents are ranked.
        if not episode.observation.shell and episode.tries is None:
            raise
        return await slot.step(bad_reply({"tool": name, "args": arguments}, problem))
    return await slot.step(action)


async def read_document(slot: Slot, uri: str) -> types.TextResourceContents:
    resource = next((each for each in RESOURCES if each.uri == uri), None)
    if resource is None:
        raise BadInput(f"there is no such resource; choose from {', '.join(each.uri for each in RESOURCES)}")
    documents = await in_thread(slot.entry.episode.documents)
    if not documents or resource.name not in documents:
        raise BadInput("only a running supply-chain episode has a case file and an inbox, between its steps")
    return types.TextResourceContents(uri=uri, mime_type=resource.mime_type, text=documents[resource.name])


def _within_limits(arguments: Fields) -> Fields:
    """Those of every other route."""
    return decode(json.dumps(arguments).encode())


def _result_of(reply: Reply) -> types.CallToolResult:
    # After an attacker's turn, the defender's begins with a briefing of its own.
    is_start = reply.reward is None and not reply.done
    result = reply.observation.result
    left_out: dict[str, Any] = {"reward": True, "result": {"breakdown"}}
    left_out |= {} if is_start else {"briefing": True, "tools": True}
    return types.CallToolResult(
        content=as_text(_text_of(reply, is_start=is_start)),
        structured_content=reply.observation.model_dump(mode="json", exclude=left_out),
        _meta={"reward": reply.reward, "breakdown": result and result.breakdown},  # Hosts keep this from the model.
    )


def _text_of(reply: Reply, *, is_start: bool) -> str:
    """What the `llm` agent would read, and never the reward or the answers."""
    observation = reply.observation
    if is_start:
        names = ", ".join([RunCommand.tool_name()] * observation.shell + [tool.name for tool in observation.tools])
        return f"{render('briefing', observation=observation, forgotten=[])}\n\nThis episode's tools: {names}."
    text = render("result", observation=observation, looping=False, limit=MAX_COMMAND_CHARS)
    if result := observation.result:
        text += f"\n\nThe episode has ended: {result.model_dump_json(exclude={'breakdown'})}"
    return text
