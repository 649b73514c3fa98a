"""Plays the scenario's reference solution, which follows the evidence before it changes anything."""

from arena.agents.base import FINISH, Turn
from arena.scenarios import scenario_for
from arena.wire import Action, Observation, Reset


class Oracle:
    def __init__(self, reset: Reset) -> None:
        scenario = scenario_for(reset)
        turns = [Turn(Action(command=step.command), step.thought) for step in scenario.solution]
        if truth := scenario.findings:
            finish = Action(tool="finish", args={"verdict": truth.verdict, "findings": list(truth.required)})
            clean = "Everything that looked alarming is approved or harmless, and no outsider got in."
            turns.append(Turn(finish, "I report what I found." if truth.required else clean))
        self._turns = iter(turns)

    def act(self, observation: Observation) -> Turn:
        return next(self._turns, Turn(FINISH, "Nothing hostile is left."))
