"""A run file without its transcripts: the few figures of each episode that reports are made from."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

import threats
from arena.errors import BadInput
from arena.runs.reader import read_episode_lines, read_header
from arena.runs.records import EpisodeRecord, Header
from arena.tools import report_in

Measure = Literal[
    "solved", "score", "removed", "false_alarms", "called_clean", "collateral", "violations", "steps", "tokens"
]
Values = dict[Measure, float]
Key = tuple[str, int]


@dataclass(frozen=True)
class Row:
    """A scored episode. It has no value for a measure that does not apply to it."""

    task: str
    level: str
    scenario: dict[str, Any] | None
    max_steps: int
    values: Values
    by_technique: dict[str, Values]  # The same values, with `removed` for the threats of that technique alone.


@dataclass(frozen=True)
class Results:
    header: Header
    rows: dict[Key, Row]
    errors: int
    cut_short: bool


class _Threat(BaseModel):
    techniques: list[str]
    neutralised: bool


class _Breakdown(BaseModel):
    threats: list[_Threat]
    damaged: list[str]
    report: dict[str, Any] | None


def read_results(path: Path) -> Results:
    header = read_header(path)
    rows: dict[Key, Row] = {}
    errors, cut_short = 0, False
    for _, record in read_episode_lines(path):
        if record is None:
            cut_short = True
        elif record.score is None:
            errors += 1
        elif (record.task, record.seed) in rows:
            raise BadInput(f"{path} scores {record.task} seed {record.seed} twice. Delete one of the two lines.")
        else:
            try:
                rows[record.task, record.seed] = _row(record, record.score)
            except (ValidationError, BadInput):
                raise BadInput(
                    f"{path}: the breakdown or the last step of {record.task} seed {record.seed} is not as the arena "
                    "writes it. Repair or delete that line."
                ) from None
    return Results(header, rows, errors, cut_short)


def _row(record: EpisodeRecord, score: float) -> Row:
    breakdown = _Breakdown.model_validate(record.breakdown)
    values: Values = {
        "solved": record.solved,
        "score": score,
        "collateral": bool(breakdown.damaged),
        "violations": any(step.security_violation for step in record.steps),
        "steps": len(record.steps),
    }
    if tokens := record.prompt_tokens + record.completion_tokens:
        values["tokens"] = tokens
    if breakdown.threats:
        values["removed"] = fmean(threat.neutralised for threat in breakdown.threats)
    if breakdown.report is not None:
        verdict = report_in(record.steps[-1].action).verdict if record.steps and record.steps[-1].tool else None
        if breakdown.threats:
            values["called_clean"] = verdict == "clean"
        else:
            values["false_alarms"] = verdict == "compromised"
    removed: dict[str, list[bool]] = defaultdict(list)
    for threat in breakdown.threats:
        for technique in threat.techniques:
            removed[technique].append(threat.neutralised)
    by_technique: dict[str, Values] = {name: {**values, "removed": fmean(each)} for name, each in removed.items()}
    return Row(record.task, _level(record), record.scenario, record.max_steps, values, by_technique)


def _level(record: EpisodeRecord) -> str:
    task = None if record.scenario else threats.TASKS.get(record.task)
    return task.level if task else "other"
