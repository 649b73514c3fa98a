"""One MCP client's place at the arena. Every call but the start is a step of its episode."""

import asyncio
from typing import Any

from pydantic import Field

from arena.agents.llm.prompts import render
from arena.errors import BadInput
from arena.rounds.attacks import ComposeScenario, CraftIncident
from arena.rounds.triage import SubmitTriage
from arena.server.failures import NoEpisode
from arena.server.messages import Reply
from arena.server.session import Session
from arena.server.slots import Slots
from arena.tools import Call, RunCommand, action_for, describe, parse_arguments, unknown_tool
from arena.tracks import REFEREES
from arena.wire import MAX_COMMAND_CHARS, Mode, Reset, Tool

AGENT = "MCP client"


class StartEpisode(Call):
    """Start an episode, in place of any other, and get its briefing. Call this first."""

    task_id: str | list[str] = Field("T01", description="Such as T04, hunt-hard, soc-phishing or supply-chain.")
    seed: int | None = Field(None, description="Default: 0, or for evolved and self-play a new one.")
    mode: Mode = "coached"
    max_steps: int | None = Field(None, description="Default: the task's own.")


START_CHOSEN = Tool(
    name=StartEpisode.tool_name(),
    description="Start the episode, and get its briefing. Call this first.",
    parameters={"type": "object", "properties": {}},
)


def tools_on_offer(chosen: Reset | None) -> list[Tool]:
    """Those of every track, because many clients ask only once."""
    by_name = {call.tool_name(): describe(call) for referee in reversed(REFEREES) for call in referee.calls}
    by_name |= {call.tool_name(): describe(call) for call in (SubmitTriage, CraftIncident, ComposeScenario)}
    finish = by_name.pop("finish").model_copy(update={"description": "End the episode. Only hunts want arguments."})
    return [START_CHOSEN if chosen else describe(StartEpisode), describe(RunCommand), finish, *by_name.values()]


class Table:
    def __init__(self, slots: Slots) -> None:
        self._slots = slots
        self._session: Session | None = None
        self._starting = asyncio.Lock()  # A client may send calls in parallel.

    async def call(self, name: str, arguments: dict[str, Any], chosen: Reset | None) -> Reply:
        """With `chosen`, the client gets that episode once, and never learns its task or seed."""
        if name == StartEpisode.tool_name():
            return await self._start(arguments, chosen)
        if self._session is None and name not in (names := [tool.name for tool in tools_on_offer(chosen)]):
            raise unknown_tool(name, names)
        return await self.session.step(action_for(name, arguments, self.session.entry.episode.observation.tools))

    @property
    def session(self) -> Session:
        if self._session is None:
            raise NoEpisode(f"there is no episode yet; call {StartEpisode.tool_name()} first")
        return self._session

    async def leave(self) -> None:
        async with self._starting:
            if self._session:
                await self._slots.close(self._session, "with its MCP session")

    async def _start(self, arguments: dict[str, Any], chosen: Reset | None) -> Reply:
        reset = chosen or Reset.parse(parse_arguments(StartEpisode, arguments).model_dump())
        async with self._starting:
            if chosen and self._session:
                raise BadInput("this session plays one episode, and it has been started")
            self._session = await self._slots.open(reset, self._session, AGENT)
            return self._session.reply()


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
