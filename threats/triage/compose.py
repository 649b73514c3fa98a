"""Builds an alert from a task and a seed, or from an attacker's events."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from threats.draw import dealt
from threats.scenario import Step
from threats.splits import split_of
from threats.templating import render_file
from threats.triage.events import Event
from threats.triage.reading import read_aloud, verdicts
from threats.triage.rules import RULES, Category, Decision, Truth, truth_of
from threats.triage.stages import STAGES, tell
from threats.triage.window import fill_window, write_line
from threats.triage.writer import TEST_HOSTS, TRAIN_HOSTS, Writer

CRAFTED_NOISE = 8
RUNBOOK = {rule.decision: [each for each in RULES if each.decision == rule.decision] for rule in RULES}


@dataclass(frozen=True)
class Alert:
    briefing: str
    solution: tuple[Step, ...]
    story: str
    decision: Decision
    category: Category
    deciding: tuple[str, ...]  # Log ids. Any of them is a right citation.


def compose_alert(task_id: str, seed: int) -> Alert:
    stage = STAGES[task_id]
    writer = Writer(f"{task_id} {seed}", TEST_HOSTS if split_of(seed) == "test" else TRAIN_HOSTS)
    story = tell(writer, dealt(get_args(Decision), task_id, seed), stage.twists)
    return _alert(writer, story, stage.noise, misleading=stage.misleading_alerts)


def compose_crafted(events: Sequence[Event], seed: int) -> Alert:
    """`events` must already have passed the plausibility checks."""
    return _alert(Writer(f"crafted {seed}"), events, CRAFTED_NOISE, misleading=True)


def _alert(writer: Writer, story: Sequence[Event], noise: int, *, misleading: bool) -> Alert:
    told, window = fill_window(writer, story, noise)
    ids = {event.log_id: f"L{number}" for number, event in enumerate(window, 1)}
    truth = truth_of(window)
    alerted = writer.rng.choice([each for each in window if not each.fields.covers] if misleading else told[-1:])
    deciding = tuple(dict.fromkeys(ids[event.log_id] for event in truth.lines or [alerted]))
    facts = {"alerted": alerted, "rating": writer.rng.choice(["low", "medium", "high"]), "runbook": RUNBOOK}
    lines = [write_line(ids[event.log_id], event) for event in window]
    called_for = verdicts(window)
    cited = f"L{called_for.index(truth.decision) + 1}" if truth.decision in called_for else deciding[0]
    args = {"action": truth.decision, "cited_log_id": cited}
    return Alert(
        briefing=render_file("triage/defender.txt.j2", facts | {"lines": lines}),
        solution=(Step("", read_aloud(window, called_for), (cited,), fixes=True, tool="submit_triage", args=args),),
        story=_reason(truth, deciding[0]),
        decision=truth.decision,
        category=truth.category,
        deciding=deciding,
    )


def _reason(truth: Truth, log_id: str) -> str:
    if truth.rule is None:
        return f"No rule applies to {log_id}, or to any other line."
    if truth.decision == "dismiss":
        return f"{log_id} approves what would have been {truth.rule.category}."
    return f"{log_id} is {truth.category}: {truth.rule}."
