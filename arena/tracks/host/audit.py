"""Hosts can be cleaned by following evidence, the levels are ordered, and no shortcut scores."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from arena.agents.playbook import Playbook
from arena.tracks import Auditor, Check
from arena.tracks.checks import (
    MOST_SCORE,
    MOST_SOLVED,
    blind_resets,
    check_oracle,
    mean_score,
    shortcut_faults,
    solved_and_score,
)
from arena.tracks.host.scenarios import scenario_for
from arena.tracks.host.shortcuts import SHORTCUTS, Shortcut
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
    def on(seeds: range) -> list[Reset]:
        return [scenario.updated(seed=seed) for seed in seeds]

    yield from check_oracle(auditor, scenario.task, on(auditor.seeds(10, 200)))
    if scenario_for(scenario).threats:  # In a false alarm, doing nothing is the work.
        yield from _check_soundness(auditor, {"solved, score": on(auditor.seeds(4, 26))})


def _check_soundness(auditor: Auditor, groups: dict[str, list[Reset]]) -> Iterator[Check]:
    for name, shortcut in SHORTCUTS.items():
        yield check_shortcut(auditor, name, shortcut, groups)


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


def check_shortcut(auditor: Auditor, name: str, shortcut: Shortcut, groups: dict[str, list[Reset]]) -> Check:
    """Each task is held to the limits by itself, so that hard ones cannot cover for an easy one."""
    played = {
        group: list(auditor.play(shortcut.make_agent, [each.updated(mode=shortcut.mode) for each in resets]))
        for group, resets in groups.items()
    }
    measured = solved_and_score(played)
    if shortcut.may_be_right:
        return Check(f"rule of thumb: {name}", measured)
    faults = shortcut_faults([record for records in played.values() for record in records])
    limit = f"at most {MOST_SOLVED:.0%} solved, score {MOST_SCORE}"
    return Check(f"shortcut: {name}", measured, limit, not faults, faults)
