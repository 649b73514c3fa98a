"""An episode for a harness with a tool loop of its own, such as TRL or Inspect. Each function gives what the model
is to read, which never holds a reward or the result."""

from typing import Any

from arena.agents.base import BadReply
from arena.agents.llm.history import LONGEST_OUTPUT
from arena.agents.llm.prompts import render
from arena.agents.llm.replies import action_of_call
from arena.episode import TRIES_PER_STEP, Episode
from arena.errors import BadInput
from arena.wire import Action

ENDED = "The episode has ended. Call no more tools."


def call_tool(episode: Episode, name: str, arguments: dict[str, Any]) -> str:
    """A harness would show any exception to the model and play on, so none leaves here."""
    try:
        return answer(episode, _move(episode, name, arguments))
    except Exception as error:
        episode.fail(error)
        return ENDED


def _move(episode: Episode, name: str, arguments: dict[str, Any]) -> Action | BadReply:
    try:
        return action_of_call(name, arguments, episode.observation.tools)
    except BadInput as problem:
        return BadReply(str(problem))


def answer(episode: Episode, move: Action | BadReply) -> str:
    episode.tries = TRIES_PER_STEP
    try:
        after = episode.step(move)
    except BadInput as problem:
        return ENDED if episode.closed else render("retry", reason=str(problem), native=True)
    if episode.transcript.steps[-1].forced:
        return ENDED
    text = render("result", observation=after, looping=False, limit=LONGEST_OUTPUT)
    return f"{text}\n\n{ENDED}" if after.done else text
