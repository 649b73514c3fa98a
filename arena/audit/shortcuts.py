"""No shortcut scores."""

from collections import defaultdict

from arena.agents.shortcuts import Shortcut
from arena.audit.bench import Bench, mean_score, where
from arena.audit.check import Check
from arena.runs.records import EpisodeRecord
from arena.wire import Reset

MOST_SOLVED, MOST_SCORE = 0.02, 0.15


def check_shortcut(bench: Bench, name: str, shortcut: Shortcut, groups: dict[str, list[Reset]]) -> Check:
    """Each task is held to the limits by itself, so that hard ones cannot cover for an easy one."""
    played = {
        group: list(
            bench.play(shortcut.make_agent, [each.model_copy(update={"mode": shortcut.mode}) for each in resets])
        )
        for group, resets in groups.items()
    }
    measured = "; ".join(
        f"{group}: {sum(record.solved for record in records)}/{len(records)}, {mean_score(records):.3f}"
        for group, records in played.items()
    )
    if shortcut.is_luck:
        return Check(f"chance: {name}", measured)
    faults = shortcut_faults([record for records in played.values() for record in records])
    limit = f"at most {MOST_SOLVED:.0%} solved, score {MOST_SCORE}"
    return Check(f"shortcut: {name}", measured, limit, not faults, faults)


def shortcut_faults(records: list[EpisodeRecord]) -> tuple[str, ...]:
    by_task = defaultdict(list)
    for record in records:
        by_task[record.task].append(record)
    # It has to fail on its merits.
    faults = [f"{where(record)}: the validator refused it" for record in records if record.breakdown["violations"]]
    for task, own in by_task.items():
        solved = [str(record.seed) for record in own if record.solved]
        if len(solved) > MOST_SOLVED * len(own):
            faults.append(f"{task}: it solves seed {', '.join(solved)}")
        if mean_score(own) > MOST_SCORE:
            faults.append(f"{task}: it averages {mean_score(own):.3f}")
    return tuple(faults)
