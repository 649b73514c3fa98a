"""Gathers all that an episode shows its agent, and all that the agent answers, into a record."""

import time
from datetime import UTC, datetime

from arena.agents.base import BadReply, Turn, total_usage
from arena.records import EpisodeRecord, Rejected, Step
from arena.tracks.registry import task_of
from arena.wire import Observation, Reset, Result
from grader.grading import FLOOR

# A step keeps these as its agent saw them. Its role is that of the turn before, and its reward may have been withheld.
SHOWN = (Step.model_fields.keys() & Observation.model_fields.keys()) - {"role", "reward"}


class Transcript:
    def __init__(self, reset: Reset, first: Observation) -> None:
        self.steps: list[Step] = []
        self.rejected: list[BadReply] = []  # Since the last step.
        self.forfeited = False
        self.refusal: str | None = None
        self._reset, self._role = reset, first.role
        self._openings = {first.role: first}
        self._started, self._clock = datetime.now(UTC), time.monotonic()

    def add(self, turn: Turn, outcome: Observation, reward: float | None, *, forced: bool, interactive: bool) -> None:
        step = Step(
            role=self._role,
            **dict(turn.action),
            thought=turn.thought,
            reply=turn.reply,
            model=turn.model or next((each.model for each in self.rejected if each.model), None),
            forced=forced,
            interactive=interactive,
            rejected=[Rejected(reply=each.reply, reason=each.reason) for each in self.rejected],
            reward=reward,
            **{name: getattr(outcome, name) for name in SHOWN},
            **total_usage([*self.rejected, turn]),
        )
        self.steps.append(step)
        self.rejected, self._role = [], outcome.role
        self._openings.setdefault(outcome.role, outcome)

    def record(self, result: Result | None, error: str | None) -> EpisodeRecord:
        if error is not None:
            result = Result(score=None, solved=False, stop_reason="error")
        elif result is None:  # Walking away from a bad episode must not make it vanish.
            result = Result(score=FLOOR, solved=False, stop_reason="abandoned")
        elif result.score is None:
            error = self.steps[-1].stderr
        track, task = task_of(self._reset)
        defender, attacker = (self._openings.get(role, Observation()) for role in ("defender", "attacker"))
        return EpisodeRecord(
            **dict(self._reset),
            **dict(result),
            track=track.name,
            level=task.level,
            error=error,
            forfeited=self.forfeited,
            refusal=self.refusal,
            **total_usage([*self.steps, *self.rejected]),
            started=self._started,
            seconds=round(time.monotonic() - self._clock, 3),
            briefing=defender.briefing,
            tools=defender.tools,
            shell=defender.shell,
            threat_status=defender.threat_status,
            attacker_briefing=attacker.briefing,
            attacker_tools=attacker.tools,
            steps=_unpaid(self.steps) if result.stop_reason == "abandoned" else self.steps,
        )


def _unpaid(steps: list[Step]) -> list[Step]:
    """The last step takes back what was gained, since none of it was graded."""
    gained = sum(step.reward or 0 for step in steps)
    if gained <= 0:
        return steps
    return [*steps[:-1], steps[-1].model_copy(update={"reward": (steps[-1].reward or 0) - gained})]
