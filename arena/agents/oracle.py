"""Plays the scenario's reference solution, which follows the evidence before it changes anything."""

from collections.abc import Callable

from arena.agents.base import FINISH, Turn
from arena.scenarios import case_for
from arena.wire import Action, Observation, Reset
from threats.scenario import Scenario, Step


class Oracle:
    def __init__(
        self, reset: Reset, *, prefer_shell: bool = False, skips: Callable[[Step], bool] = lambda step: False
    ) -> None:
        case = case_for(reset)
        turns = [Turn(_action(step, prefer_shell), step.thought) for step in case.solution if not skips(step)]
        if isinstance(case, Scenario) and (truth := case.findings):
            finish = Action(tool="finish", args={"verdict": truth.verdict, "findings": list(truth.required)})
            clean = "Everything that looked alarming is approved or harmless, and no outsider got in."
            turns.append(Turn(finish, "I report what I found." if truth.required else clean))
        self._turns = iter(turns)

    def act(self, observation: Observation) -> Turn:
        return next(self._turns, Turn(FINISH, "Nothing hostile is left."))


def _action(step: Step, prefer_shell: bool) -> Action:
    if step.command and (prefer_shell or not step.tool):
        return Action(command=step.command)
    return Action(tool=step.tool, args=dict(step.args))
