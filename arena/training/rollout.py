"""What the evidence keeps of one episode played in training."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel

from arena.reports.results import Classification
from arena.runs.records import Step, task_name
from arena.tracks.host_tools import report_in
from arena.wire import Reset, Result


class Rollout(BaseModel):
    step: int  # Of the optimizer, before this episode.
    group: int | None = None
    task: str
    seed: int
    reward: float
    score: float | None  # Null when the arena failed.
    parts: dict[str, float]
    classification: Classification | None
    concluded: bool  # The model gave a verdict, or on a task without one, ended the episode.
    actions: list[dict[str, Any]]

    @classmethod
    def of(cls, reset: Reset, steps: Sequence[Step], result: Result, *, left_open: bool, **place: int) -> Self:
        """With `left_open`, the last step is not the model's."""
        own = steps[:-1] if left_open else steps
        called = _classification(result.breakdown, steps[-1]) if result.breakdown else None
        return cls(
            **place,
            task=task_name(reset.task_id),
            seed=reset.seed,
            reward=round(sum(step.reward or 0.0 for step in steps), 6),
            score=result.score,
            parts=_parts(result.breakdown) if result.breakdown else {},
            classification=called,
            concluded=called.given is not None if called else not left_open and result.stop_reason != "max_steps",
            actions=[step.action.model_dump(exclude_defaults=True) for step in own],
        )


def _parts(breakdown: dict[str, Any]) -> dict[str, float]:
    if "parts" in breakdown:
        return {name: part["earned"] for name, part in breakdown["parts"].items()}
    report = {"report quality": breakdown["report"]["quality"]} if breakdown["report"] else {}
    return {name: breakdown[name] for name in ("eradication", "preservation")} | report


def _classification(breakdown: dict[str, Any], last: Step) -> Classification | None:
    if "classification" in breakdown:
        return Classification.model_validate(breakdown["classification"])
    if not breakdown["report"]:
        return None
    given = report_in(last.action).verdict if last.tool else None
    return Classification(truth="compromised" if breakdown["threats"] else "clean", given=given)
