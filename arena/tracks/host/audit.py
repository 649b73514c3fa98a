"""Hosts can be cleaned by following evidence, the levels are ordered, and no shortcut scores."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from arena.agents.playbook import Playbook
from arena.tracks import Auditor, Check
from arena.tracks.checks import (
    blind_resets,
    check_oracle,
    check_shortcut,
    mean_score,
    on_seeds,
)
from arena.tracks.host.scenarios import scenario_for
from arena.tracks.host.shortcuts import SHORTCUTS
from arena.wire import Reset
from threats.splits import HELD_OUT_SEEDS
from threats.suites import CLASSICS, HUNTS

MOST_SOLVED_AT_THE_TOP = 0.2


def audit_built_in(auditor: Auditor) -> Iterator[Check]:
    seeds = auditor.seeds
    classics = blind_resets(CLASSICS, seeds(1, 25))
    yield from check_oracle(auditor, "T01 to T12", classics + [each.updated(mode="coached") for each in classics])
    for task in [*HUNTS, "hunt-clean"]:
        yield from check_oracle(auditor, task, blind_resets([task], seeds(4, 100)))
    yield from check_oracle(auditor, "held-out hunts", blind_resets(HUNTS, HELD_OUT_SEEDS[: len(seeds(1, 10))]))
    yield from check_levels(auditor, {task: blind_resets([task], seeds(12, 50)) for task in HUNTS})
    groups = {"T02 to T12": blind_resets(CLASSICS[1:], seeds(1, 5)), "hunts": blind_resets(HUNTS, seeds(2, 13))}
    yield from _check_soundness(auditor, groups)


def audit_own(auditor: Auditor, scenario: Reset) -> Iterator[Check]:
    yield from check_oracle(auditor, scenario.task, on_seeds(scenario, auditor.seeds(10, 200)))
    if scenario_for(scenario).threats:  # In a false alarm, doing nothing is the work.
        yield from _check_soundness(auditor, {"solved, score": on_seeds(scenario, auditor.seeds(4, 26))})


def _check_soundness(auditor: Auditor, groups: dict[str, list[Reset]]) -> Iterator[Check]:
    for name, shortcut in SHORTCUTS.items():
        resets = {group: [each.updated(mode=shortcut.mode) for each in own] for group, own in groups.items()}
        check = check_shortcut(auditor, f"shortcut: {name}", shortcut.make_agent, resets)
        yield Check(f"rule of thumb: {name}", check.measured) if shortcut.may_be_right else check


def check_levels(auditor: Auditor, levels: dict[str, list[Reset]]) -> Iterator[Check]:
    """`levels` runs from the easiest to the hardest."""
    played = [list(auditor.play(lambda reset: Playbook(), resets)) for resets in levels.values()]
    solved = [fmean(record.solved for record in records) for records in played]
    falling = all(easier > harder for easier, harder in pairwise(solved))
    yield Check("playbook solves, by level", ", ".join(f"{share:.0%}" for share in solved), "less at each", falling)
    few = solved[-1] < MOST_SOLVED_AT_THE_TOP
    yield Check(f"playbook solves {list(levels)[-1]}", f"{solved[-1]:.0%}", f"under {MOST_SOLVED_AT_THE_TOP:.0%}", few)
    # A score is the share of the work that was done, so more things of the same kinds need not lower it.
    yield Check("playbook's score, by level", ", ".join(f"{mean_score(records):.3f}" for records in played))
