"""One episode on the board, and how much of it may be shown."""

import time
from itertools import accumulate
from typing import Any

from arena.breakdown import FleetView
from arena.episode import Episode
from arena.reports.outcomes import outcome_of

# Of an episode's text. Past this, the oldest steps are shown with only the start of theirs.
SHOWN_CHARS = 1_000_000
BRIEF_CHARS = 200
_TEXTS = ("command", "thought", "stdout", "stderr")

Shown = dict[str, Any]


class Entry:
    """A masked entry shows nothing that the episode's own agent has not been told."""

    def __init__(self, number: int, episode: Episode, agent: str, *, awaits_error: bool = False) -> None:
        """With `awaits_error`, an episode that closes with no result has no outcome until `conclude` is called."""
        self.number = number  # Public, unlike the episode's id, which would let an onlooker play.
        self.episode = episode
        self.heard_at = time.monotonic()
        self._agent, self._steps = agent, episode.transcript.steps
        self._awaits_error = awaits_error
        self._error: str | None = None

    def conclude(self, error: str | None) -> None:
        """Only its player knows whether an episode was left, or lost to a failure such as a provider's."""
        self._error = None if self.episode.observation.done else error
        self._awaits_error = False

    @property
    def version(self) -> object:
        """It changes whenever there is something new to show."""
        return len(self._steps), self.episode.running, self.episode.closed, self._awaits_error

    @property
    def phase(self) -> str:
        """In self-play the briefing changes after the attacker's turn, and that turn is shown after the end."""
        if not (self._steps and self._steps[0].role == "attacker"):
            return "first"
        return "over" if self.episode.closed else "defence"

    @property
    def keeps_a_secret(self) -> bool:
        return self.episode.reset.mode == "blind" and not self.episode.closed

    def row(self, *, masked: bool) -> Shown:
        episode, steps, running = self.episode, self._steps[:], self.episode.running
        reset, observation = episode.reset, episode.observation
        last = running or next((step for step in reversed(steps) if not step.forced), None)
        row = {
            "number": self.number,
            "agent": self._agent,
            "mode": reset.mode,
            "clock": reset.clock,
            "masked": masked,
            "ended": episode.closed,
            "step": len(steps),
            "max_steps": reset.max_steps,
            "last_command": (last.command or last.tool or "")[:BRIEF_CHARS]
            if last and not self._is_twin(masked)
            else "",
            "busy": running is not None,
            "violations": sum(bool(step.security_violation) for step in steps),
        }
        if masked:
            return row
        return row | {
            "task": reset.task[:BRIEF_CHARS],
            "seed": str(reset.seed),  # JavaScript's numbers cannot hold every seed.
            "score": episode.state.score,
            "rewards": [step.reward for step in steps],
            "threats": [threat.model_dump() for threat in observation.threat_status],
            "result": observation.result and observation.result.model_dump(),
            "outcome": self._outcome() if row["ended"] else None,
        }

    def running(self, *, masked: bool) -> Shown | None:
        """The action that is under way."""
        action, is_attack = self.episode.running, self.episode.observation.role == "attacker"
        if action is None or is_attack or self._is_twin(masked):
            return None
        return action.model_dump(include={"command", "tool", "args"})

    def transcript(self, start: int, *, masked: bool) -> list[Shown]:
        hidden: Shown = {"reward": None, "active_threats": None} if masked else {}
        # The attacker's turn gives the defender's answer away, in either mode.
        attack: Shown = {"args": {}, "thought": "", "command": None, "tool": "(hidden)"}
        attack = {} if self.episode.closed and not masked else attack
        steps = [] if self._is_twin(masked) else self._steps[start:]
        shown = [step.model_dump(exclude={"reply", "rejected", "threat_status"}) for step in steps]
        sizes = accumulate(sum(len(step[name] or "") for name in _TEXTS) for step in reversed(shown))
        for step, from_here_on in zip(reversed(shown), list(sizes), strict=True):
            if from_here_on > SHOWN_CHARS:
                step |= {name: step[name] and step[name][:BRIEF_CHARS] for name in _TEXTS} | {"truncated": True}
            step |= hidden | (attack if step["role"] == "attacker" else {})
        return shown

    def fleet(self, *, masked: bool) -> FleetView | None:
        # The state is read once, since the last one holds the answers a moment before the episode counts as closed.
        state = self.episode.state
        return None if self._is_twin(masked) or (masked and state.observation.done) else state.fleet

    def _outcome(self) -> Shown | None:
        if self._awaits_error and not self.episode.observation.done:
            return None
        return outcome_of(self.episode.record(self._error))

    def _is_twin(self, masked: bool) -> bool:
        """It is masked for the sake of a blind episode of the same case, to which its commands may be the answer."""
        return masked and not self.keeps_a_secret
