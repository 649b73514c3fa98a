"""Plays the case's reference solution, which follows the evidence before it changes anything."""

from collections.abc import Callable

from arena.agents.base import Turn
from arena.tracks import Step
from arena.tracks.registry import case_for
from arena.wire import FINISH, Action, Observation, Reset


class Oracle:
    def __init__(
        self, reset: Reset, *, prefer_shell: bool = False, skips: Callable[[Step], bool] = lambda step: False
    ) -> None:
        steps = [step for step in case_for(reset).solution if not skips(step)]
        self._turns = (Turn(_action(step, prefer_shell), step.thought) for step in steps)

    def act(self, observation: Observation) -> Turn:
        return next(self._turns, Turn(FINISH, "Nothing hostile is left."))


def _action(step: Step, prefer_shell: bool) -> Action:
    if step.command and (prefer_shell or not step.tool):
        return Action(command=step.command)
    return Action(tool=step.tool, args=dict(step.args))
