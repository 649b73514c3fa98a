"""One episode on the board: what has happened so far, and how much of it may be shown."""

import time
from collections.abc import Callable
from typing import Any

from arena.pool import PooledEpisode
from arena.runs.records import Step, task_name
from arena.wire import Action

# Of an episode's text. Past this, the oldest steps keep only the start of theirs.
KEPT_CHARS = 1_000_000
BRIEF_CHARS = 200
_TEXTS = ("command", "thought", "stdout", "stderr")

Shown = dict[str, Any]


class Entry:
    """Written by the thread that plays the episode, and read by any."""

    def __init__(self, number: int, episode: PooledEpisode, agent: str, on_step: Callable[["Entry"], None]) -> None:
        self.number = number  # Public, unlike the episode's id, which would let an onlooker play.
        self.episode = episode
        self.version = 0
        self.ended_at: float | None = None
        self._agent = agent
        self._on_step = on_step
        self._steps: list[Shown] = []
        self._chars = self._shortened = 0
        self._running: str | None = None

    @property
    def act(self) -> str:
        """In self-play the briefing changes after the attacker's turn, and that turn is shown after the end."""
        if not (self._steps and self._steps[0]["role"] == "attacker"):
            return "first"
        return "over" if self.ended_at else "defence"

    @property
    def keeps_a_secret(self) -> bool:
        return self.episode.reset.mode == "blind" and self.ended_at is None

    def begin(self, action: Action | None) -> None:
        """An action is under way, or with None, was turned down."""
        self._running = (action.command or action.tool) if action else None
        self.version += 1

    def record(self, step: Step) -> None:
        shown = step.model_dump(exclude={"reply", "rejected"})
        self._steps.append(shown)
        self._chars += _size(shown)
        while self._chars > KEPT_CHARS and self._shortened < len(self._steps):
            old = self._steps[self._shortened]
            brief = old | {name: old[name] and old[name][:BRIEF_CHARS] for name in _TEXTS} | {"truncated": True}
            self._steps[self._shortened] = brief
            self._chars += _size(brief) - _size(old)
            self._shortened += 1
        self._running = None
        if step.done:
            self.end()
        self.version += 1
        self._on_step(self)

    def end(self) -> None:
        """With a result, or because the player has gone."""
        self.ended_at = self.ended_at or time.monotonic()
        self._running = None
        self.version += 1

    def row(self, *, veiled: bool) -> Shown:
        """Behind the veil is all that the episode's own agent has not been told."""
        episode, steps = self.episode, self._steps[:]
        reset, observation = episode.reset, episode.observation
        last = self._running or (steps[-1]["command"] or steps[-1]["tool"] if steps else "")
        row = {
            "number": self.number,
            "agent": self._agent,
            "mode": reset.mode,
            "clock": reset.clock,
            "veiled": veiled,
            "ended": self.ended_at is not None,
            "step": len(steps),
            "max_steps": reset.max_steps,
            "last_command": "" if self._is_twin(veiled) else last[:BRIEF_CHARS],
            "busy": self._running is not None,
            "violations": sum(bool(step["security_violation"]) for step in steps),
        }
        if veiled:
            return row
        return row | {
            "task": task_name(reset.task_id)[:BRIEF_CHARS],
            "seed": str(reset.seed),  # JavaScript's numbers cannot hold every seed.
            "score": episode.score,
            "rewards": [step["reward"] for step in steps],
            "threats": [threat.model_dump() for threat in observation.threat_status],
            "result": observation.result and observation.result.model_dump(),
        }

    def transcript(self, start: int, *, veiled: bool) -> list[Shown]:
        hidden = {"reward": None, "active_threats": None} if veiled else {}
        # The attacker's turn is the defender's answer, in either mode.
        attack: Shown = (
            {} if self.ended_at and not veiled else {"args": {}, "thought": "", "command": None, "tool": "(hidden)"}
        )
        steps = [] if self._is_twin(veiled) else self._steps[start:]
        return [step | hidden | (attack if step["role"] == "attacker" else {}) for step in steps]

    def _is_twin(self, veiled: bool) -> bool:
        """Veiled for another's sake. It was coached or has ended, so its commands may be the answer."""
        return veiled and not self.keeps_a_secret


def _size(step: Shown) -> int:
    return sum(len(step[name] or "") for name in _TEXTS)
