"""A run file without its transcripts: the few figures of each episode that reports are made from."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

import threats
from arena.errors import BadInput
from arena.runs.agentrology import ORIGIN
from arena.runs.records import EpisodeRecord, Header
from arena.runs.sources import open_source
from arena.tracks.host_tools import report_in
from arena.wire import StopReason
from threats.triage import rules

Measure = Literal[
    "solved",
    "score",
    "accuracy",
    "well_formed",
    "attacker_wins",
    "removed",
    "false_alarms",
    "called_clean",
    "collateral",
    "violations",
    "steps",
    "tokens",
]
Values = dict[Measure, float]
Key = tuple[str, int]
LARGEST_FIGURE = 1e15
HARMLESS = ("false_positive", "safe", *rules.HARMLESS)


class Classification(BaseModel):
    truth: str
    given: str | None


@dataclass(frozen=True)
class Row:
    """A scored episode. It has no value for a measure that does not apply to it."""

    task: str
    level: str
    scenario: dict[str, Any] | None  # Or the genome. With the task and seed, it says which case this was.
    max_steps: int
    values: Values
    by_technique: dict[str, Values]  # The same values, with `removed` for the threats of that technique alone.
    rewards: list[float]
    track: str = "host"
    classification: Classification | None = None


class Listing(NamedTuple):
    position: int  # Where its file has the transcript.
    stop_reason: StopReason


@dataclass(frozen=True)
class Results:
    header: Header
    rows: dict[Key, Row]
    errors: int
    cut_short: bool
    listing: dict[Key, Listing]  # Errors too.

    @property
    def foreign(self) -> bool:
        return _is_foreign(self.header)


class _Threat(BaseModel):
    techniques: list[str]
    neutralised: bool


class _Breakdown(BaseModel):
    threats: list[_Threat]
    damaged: list[str]
    report: dict[str, Any] | None


class _Case(BaseModel):
    genome: dict[str, Any] | None = None


class _Attack(BaseModel):
    standing: str


class _Part(BaseModel):
    earned: float
    possible: float


class _CaseBreakdown(BaseModel):
    parts: dict[str, _Part]
    classification: Classification
    missed: list[str]
    wrong: list[str]


def read_results(path: Path) -> Results:
    """Of one of our run files, or one of Agentrology's."""
    source = open_source(path)
    foreign = _is_foreign(source.header)
    listing: dict[Key, Listing] = {}
    rows: dict[Key, Row] = {}
    errors, cut_short = 0, False
    for position, record in source.episodes():
        if record is None:
            cut_short = True
        elif not foreign and (term := _disagreement(source.header, record)):
            raise BadInput(
                f"{path}: {record.task} seed {record.seed} has another {term} than the first line says. "
                "Keep each run in a file of its own."
            )
        elif record.score is None:
            errors += 1
            listing.setdefault((record.task, record.seed), Listing(position, record.stop_reason))
        elif (record.task, record.seed) in rows:
            raise BadInput(f"{path} scores {record.task} seed {record.seed} twice. Delete one of the two lines.")
        else:
            listing[record.task, record.seed] = Listing(position, record.stop_reason)
            try:
                rows[record.task, record.seed] = _row(record, record.score, foreign)
            except (ValidationError, BadInput):
                raise BadInput(
                    f"{path}: a figure, the breakdown or the last step of {record.task} seed {record.seed} is not as "
                    "the arena writes it. Repair or delete that line."
                ) from None
    return Results(source.header, rows, errors, cut_short, listing)


def _is_foreign(header: Header) -> bool:
    return header.versions.get("generators") == ORIGIN


def _disagreement(header: Header, record: EpisodeRecord) -> str | None:
    played = {"mode": record.mode, "max_steps": record.max_steps, "clock": record.clock}
    if header.settings.get("max_steps") is None:  # Each task has its own.
        del played["max_steps"]
    return next((term for term, value in played.items() if header.settings.get(term, value) != value), None)


def _row(record: EpisodeRecord, score: float, foreign: bool) -> Row:
    values: Values = {
        "solved": record.solved,
        "score": score,
        "violations": any(step.security_violation for step in record.steps),
        "steps": len(record.steps),
    }
    if tokens := record.prompt_tokens + record.completion_tokens:
        values["tokens"] = tokens
    if "attacker" in record.breakdown:
        values["attacker_wins"] = (
            _Attack.model_validate(record.breakdown["attacker"]).standing == "valid" and not record.solved
        )
    if max(score, abs(tokens), abs(record.max_steps)) > LARGEST_FIGURE:
        raise BadInput("too large to average")
    task = None if record.scenario or foreign else threats.TASKS.get(record.task)
    level, rewards = task.level if task else "other", [step.reward or 0 for step in record.steps]
    design = record.scenario or _Case.model_validate(record.breakdown.get("case", {})).genome
    row = partial(Row, record.task, level, design, record.max_steps, values, rewards=rewards)
    if "parts" not in record.breakdown:
        return row(by_technique=_add_host_values(values, record, foreign))
    graded = _CaseBreakdown.model_validate(record.breakdown)
    called = graded.classification
    if "format" in graded.parts:
        values["well_formed"] = called.given is not None
    values["accuracy"] = called.given == called.truth
    if called.truth in HARMLESS:
        values["false_alarms"] = called.given not in (None, *HARMLESS)
    else:
        values["called_clean"] = called.given in HARMLESS
    return row(by_technique={}, track=task.track if task else "other", classification=called)


def _add_host_values(values: Values, record: EpisodeRecord, foreign: bool) -> dict[str, Values]:
    """Returns them by technique too."""
    breakdown = _Breakdown.model_validate(record.breakdown)
    if not foreign:
        values["collateral"] = bool(breakdown.damaged)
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
    return {name: {**values, "removed": fmean(each)} for name, each in removed.items()}
