"""The levels are really ordered."""

from collections.abc import Iterator
from itertools import pairwise

from arena.agents.playbook import Playbook
from arena.audit.bench import Bench, mean_score
from arena.audit.check import Check
from arena.wire import Reset

MOST_SOLVED_AT_THE_TOP = 0.2


def check_levels(bench: Bench, levels: dict[str, list[Reset]]) -> Iterator[Check]:
    """`levels` runs from the easiest to the hardest."""
    scores, solved = [], 0
    for resets in levels.values():
        records = list(bench.play(lambda reset: Playbook(), resets))
        scores.append(mean_score(records))
        solved = sum(record.solved for record in records)
    falling = all(easier > harder for easier, harder in pairwise(scores))
    yield Check("playbook by level", ", ".join(f"{score:.3f}" for score in scores), "less at each", falling)
    hardest, resets = list(levels.items())[-1]
    few = solved < MOST_SOLVED_AT_THE_TOP * len(resets)
    yield Check(f"playbook solves {hardest}", f"{solved}/{len(resets)}", f"under {MOST_SOLVED_AT_THE_TOP:.0%}", few)
