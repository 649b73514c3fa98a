"""What a training run leaves to show whether it worked."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import BaseModel, ValidationError

from arena.agents.hf.lineage import Lineage
from arena.files import write_whole, writing
from arena.reports.classes import Classes, classes_of
from arena.runs.reader import read_lines
from arena.training.plots import draw_training
from arena.training.rollout import Rollout
from arena.training.signs import WINDOW, earliest, latest, warnings_for

FOLDER, LOG_FILE = "evidence", "log-history.jsonl"

Say = Callable[[str], None]


class Metrics(BaseModel):
    tasks: list[str]  # Stages get harder, so compare two sets of metrics only on the same tasks.
    episodes: int
    reward: float
    score: float
    concluded: float


class Summary(BaseModel):
    training: Lineage
    steps: int
    planned_steps: int
    first: Metrics | None
    last: Metrics | None
    classes: Classes | None  # Of the last episodes.
    warnings: list[str]


class Evidence:
    def __init__(self, folder: Path, lineage: Lineage, say: Say) -> None:
        self.folder, self._lineage, self._say = folder / FOLDER, lineage, say
        self._path = self.folder / "rollouts.jsonl"
        self._warned: set[str] = set()
        self.rollouts = self._saved()

    def forget(self, from_step: int) -> None:
        """Episodes that are being played again."""
        self.rollouts = [each for each in self.rollouts if each.step < from_step]
        write_whole(self._path, map(_line, self.rollouts))

    def hear(self, rollouts: Sequence[Rollout]) -> None:
        self.rollouts += rollouts
        with writing(self._path), self._path.open("ab") as file:
            file.writelines(map(_line, rollouts))
        if rollouts[0].group is not None and (rollouts[0].step + 1) % WINDOW == 0:
            self._warn()

    def write(self, state: Any) -> Summary:
        """`state` is the trainer's."""
        scored = [each for each in self.rollouts if each.score is not None]
        last = latest(scored)
        classified = [(each.task, each.classification) for each in last if each.classification]
        summary = Summary(
            training=self._lineage,
            steps=state.global_step,
            planned_steps=state.max_steps,
            first=_metrics(earliest(scored)),
            last=_metrics(last),
            classes=classes_of(classified) if classified else None,
            warnings=list(warnings_for(self.rollouts)),
        )
        files = {
            "summary.json": summary.model_dump_json(indent=2).encode() + b"\n",
            LOG_FILE: "".join(json.dumps(entry) + "\n" for entry in state.log_history).encode(),
            **draw_training(state.log_history, scored, summary.classes),
        }
        for name, content in files.items():
            write_whole(self.folder / name, [content])
        self._warn()
        return summary

    def _warn(self) -> None:
        for warning in warnings_for(self.rollouts):
            if warning not in self._warned:
                self._warned.add(warning)
                self._say(f"Warning: {warning}")

    def _saved(self) -> list[Rollout]:
        saved = []
        for line in read_lines(self._path) if self._path.exists() else ():
            try:
                saved.append(Rollout.model_validate_json(line.text))
            except ValidationError:  # Cut short by a crash, after the last checkpoint.
                continue
        return saved


def _line(rollout: Rollout) -> bytes:
    return rollout.model_dump_json().encode() + b"\n"


def _metrics(rollouts: Sequence[Rollout]) -> Metrics | None:
    if not rollouts:
        return None
    means = {
        name: round(fmean(getattr(each, name) for each in rollouts), 4) for name in ("reward", "score", "concluded")
    }
    return Metrics(tasks=sorted({each.task for each in rollouts}), episodes=len(rollouts), **means)
