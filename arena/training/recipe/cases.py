"""The cases that each stage of the recipe plays. All are blind, and have the same budget of steps."""

import math
from pathlib import Path

from arena.runs.plan import Plan, Series, make_reset
from threats.splits import TEST_SEEDS

MAX_STEPS = 10
FALSE_ALARM, TRUE_ALARM, DORMANT = (
    str(Path(__file__).with_name(f"{name}.yaml")) for name in ("false-alarm", "true-alarm", "dormant")
)
THREATS = ("T01", "T02", "T03", "T04", "T05", "T07")

Mix = dict[str, float]  # Each task's seeds, as a share of the number that is asked for.

# The teacher clears only the false alarms that a script explains, which is about a third of them.
TAUGHT: Mix = dict.fromkeys(THREATS, 1) | {TRUE_ALARM: 0.5, FALSE_ALARM: 1.6}
PRACTISED: Mix = dict.fromkeys(THREATS, 1) | {TRUE_ALARM: 0.5, FALSE_ALARM: 0.5}
TESTED: dict[str, Mix] = {
    "trained": dict.fromkeys(THREATS, 1),
    "false-alarms": {FALSE_ALARM: 0.8},
    "true-alarms": {TRUE_ALARM: 0.4},
    "dormant": {DORMANT: 0.4},
    "untrained": dict.fromkeys(("T06", "T08", "T09", "T10", "T11", "T12"), 0.15),
}
# Each stage has train seeds of its own, so that the model practises only on cases that it has not seen.
STAGE_SEEDS = 1_000_000


def taught(seeds: int) -> Plan:
    return _plan(TAUGHT, 0, seeds)


def practised(round_number: int, seeds: int) -> Plan:
    return _plan(PRACTISED, round_number * STAGE_SEEDS, seeds)


def tested(seeds: int) -> dict[str, Plan]:
    return {group: _plan(mix, TEST_SEEDS.start, seeds) for group, mix in TESTED.items()}


def _plan(mix: Mix, first: int, seeds: int) -> Plan:
    series = [
        Series(
            make_reset(task, blind=True, max_steps=MAX_STEPS, seed=0), [range(first, first + math.ceil(share * seeds))]
        )
        for task, share in mix.items()
    ]
    return Plan({each.reset.task: each for each in series})
