"""An episode for a harness with a tool loop of its own, such as TRL or Inspect. Its rules are those of `arena run`."""

from typing import Any

from arena.agents.base import FINISH
from arena.agents.llm.history import LONGEST_OUTPUT
from arena.agents.llm.prompts import render
from arena.agents.llm.replies import refuse_tool_as_command
from arena.errors import BadInput
from arena.pool import PooledEpisode
from arena.runs.loop import TRIES_PER_STEP
from arena.runs.records import Step
from arena.tools import action_for
from arena.wire import Action, Result

ENDED = "The episode has ended. Call no more tools."


class ToolPlay:
    def __init__(self, episode: PooledEpisode) -> None:
        self.episode = episode
        self.steps: list[Step] = []
        self.left_open = False  # So `settle` had to end it.
        self._refusals = 0  # In a row.

    @property
    def reward(self) -> float:
        return sum(step.reward or 0.0 for step in self.steps)

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        """What the model is to read, which never holds a reward or the result."""
        before = self.episode.observation
        if before.done:
            return ENDED
        try:
            action = action_for(name, arguments, before.tools)
            refuse_tool_as_command(action, before.tools, native=True)
            self.step(action)
        except BadInput as problem:
            return self.refuse(str(problem))
        after = self.episode.observation
        text = render("result", observation=after, looping=False, limit=LONGEST_OUTPUT)
        return f"{text}\n\n{ENDED}" if after.done else text

    def refuse(self, reason: str) -> str:
        """For a reply with no usable call. Too many in a row end the episode, and without a shell one does."""
        self._refusals += 1
        if self._refusals >= (TRIES_PER_STEP if self.episode.observation.shell else 1):
            self.settle()
            return ENDED
        return render("retry", reason=reason, native=True)

    def step(self, action: Action) -> None:
        role = self.episode.observation.role
        self.steps.append(Step.of(action, self.episode.step(action), role))
        self._refusals = 0

    def settle(self) -> Result:
        """An episode that the model has left open is scored as it stands."""
        while (result := self.episode.observation.result) is None:
            self.left_open = True
            self.step(FINISH)
        return result
