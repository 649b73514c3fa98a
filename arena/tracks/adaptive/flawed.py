"""Defenders with a known weakness, to measure curricula and attackers against. Like `oracle`, they have the answers."""

import random
from functools import partial

from arena.agents.base import Agent, MakeAgent
from arena.agents.scripted import Script, Scripted, call
from arena.tracks.oracle import Oracle
from arena.tracks.registry import needs_box
from arena.wire import Observation, Reset
from threats.scenario import Step
from threats.triage.rules import truth_of
from threats.triage.window import read_lines

# The chance of overlooking each file to remove or target to contain.
SLIPS = {"novice": 0.3, "adept": 0.07, "veteran": 0.05}
UNSEEN_EVENTS, UNSEEN_FOLDER = "lolbin_use", "/etc/profile.d/"


def _slipping(chance: float, reset: Reset) -> Agent:
    rng = random.Random(f"slips {reset.seed}")

    def overlooks(step: Step) -> bool:
        return step.tool in ("", "contain_threat") and any(rng.random() < chance for _ in step.follows)

    return Oracle(reset, skips=lambda step: step.fixes and overlooks(step))


def _with_a_blind_spot(reset: Reset) -> Agent:
    if not needs_box(reset):
        return Scripted(_triage_without_looking)
    return Oracle(reset, skips=lambda step: step.fixes and UNSEEN_FOLDER in step.command)


def _triage_without_looking(first: Observation) -> Script[None]:
    truth = truth_of([event for event in read_lines(first.briefing) if event.event_type != UNSEEN_EVENTS])
    yield from call("submit_triage", action=truth.decision, cited_log_id=truth.lines[0].log_id if truth.lines else "")


FLAWED: dict[str, MakeAgent] = {
    **{name: partial(_slipping, chance) for name, chance in SLIPS.items()},
    "blind-spot": _with_a_blind_spot,
}
