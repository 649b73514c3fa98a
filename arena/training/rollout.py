"""What the evidence keeps of one episode played in training."""

from typing import Any, Self

from pydantic import BaseModel

from arena.breakdown import Breakdown, Classification
from arena.records import EpisodeRecord
from arena.tracks.report import verdict_of


class Rollout(BaseModel):
    step: int  # Of the optimizer, before this episode.
    group: int | None = None
    task: str
    seed: int
    reward: float
    shaping: float = 0
    score: float | None  # Null when the arena failed.
    parts: dict[str, float]
    classification: Classification | None
    concluded: bool  # The model gave a verdict, or on a task without one, ended the episode.
    actions: list[dict[str, Any]]

    @classmethod
    def of(cls, record: EpisodeRecord, step: int, group: int | None = None) -> Self:
        called = record.breakdown.get("classification") or verdict_of(record.breakdown, record.steps)
        ended_it = not record.steps[-1].forced and record.stop_reason != "max_steps"
        return cls(
            step=step,
            group=group,
            task=record.task,
            seed=record.seed,
            reward=record.reward,
            shaping=record.breakdown.get("shaping", 0),
            score=record.score,
            parts=_parts(record.breakdown),
            classification=called,
            concluded=called["given"] is not None if called else ended_it,
            actions=[each.action.model_dump(exclude_defaults=True) for each in record.steps if not each.forced],
        )


def _parts(breakdown: Breakdown) -> dict[str, float]:
    parts = {name: part["earned"] for name, part in breakdown.get("parts", {}).items()}
    if "threats" in breakdown:
        parts |= {"eradication": breakdown["eradication"], "preservation": breakdown["preservation"]}
    return parts | ({"report quality": report["quality"]} if (report := breakdown.get("report")) else {})
