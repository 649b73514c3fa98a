"""One MCP client's session. Every call but the start is a step of its episode."""

import asyncio
import json
from typing import Any

from pydantic import Field

from arena.agents.llm.prompts import render
from arena.errors import BadInput
from arena.server.failures import NoEpisode
from arena.server.messages import ClientReset, Reply, bad_reply, decode
from arena.server.slot import Slot
from arena.server.slots import Slots
from arena.tools import Call, RunCommand, action_for, parse_arguments, unknown_tool
from arena.tracks.registry import tracks
from arena.wire import MAX_COMMAND_CHARS, Mode, Tool

AGENT = "MCP client"


class StartEpisode(Call):
    """Start an episode, in place of any other, and get its briefing. Call this first."""

    task_id: str | list[str] = Field("T01", description="Such as T04, hunt-hard, soc-phishing or supply-chain.")
    seed: int | None = Field(None, description="Default: a new one.")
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
    def __init__(self, slots: Slots) -> None:
        self._slots = slots
        self._slot: Slot | None = None
        self._starting = asyncio.Lock()  # A client may send calls in parallel.

    async def call(self, name: str, arguments: dict[str, Any], chosen: ClientReset | None) -> Reply:
        """With `chosen`, the client gets that episode once, and never learns its task or seed."""
        if name == StartEpisode.tool_name():
            return await self._start(_within_limits(arguments), chosen)
        if self._slot is None and name not in (names := [tool.name for tool in tools_on_offer(chosen)]):
            raise unknown_tool(name, names)
        episode = self.slot.entry.episode
        try:
            action = action_for(name, _within_limits(arguments), episode.observation.tools)
        except BadInput as problem:
            # All tracks' tools are listed, so another's uses up the only try only where agents are ranked.
            if not episode.observation.shell and episode.tries is None:
                raise
            return await self.slot.step(bad_reply({"tool": name, "args": arguments}, problem))
        return await self.slot.step(action)

    @property
    def slot(self) -> Slot:
        if self._slot is None:
            raise NoEpisode(f"there is no episode yet; call {StartEpisode.tool_name()} first")
        return self._slot

    async def leave(self) -> None:
        async with self._starting:
            if self._slot:
                await self._slots.close(self._slot, "with its MCP session")

    async def _start(self, arguments: dict[str, Any], chosen: ClientReset | None) -> Reply:
        reset = chosen or ClientReset.parse(parse_arguments(StartEpisode, arguments).model_dump(exclude_unset=True))
        async with self._starting:
            if chosen and self._slot:
                raise BadInput("this session plays one episode, and it has been started")
            self._slot = await self._slots.open(reset, self._slot, AGENT)
            return self._slot.reply()


def _within_limits(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of every other route."""
    return decode(json.dumps(arguments).encode())


def text_of(reply: Reply, *, is_start: bool) -> str:
    """What the `llm` agent would read, and never the reward or the answers."""
    observation = reply.observation
    if is_start:
        names = ", ".join([RunCommand.tool_name()] * observation.shell + [tool.name for tool in observation.tools])
        return f"{render('briefing', observation=observation, forgotten=[])}\n\nThis episode's tools: {names}."
    text = render("result", observation=observation, looping=False, limit=MAX_COMMAND_CHARS)
    if result := observation.result:
        text += f"\n\nThe episode has ended: {result.model_dump_json(exclude={'breakdown'})}"
    return text
