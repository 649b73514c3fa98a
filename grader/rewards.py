"""Step rewards. They add up to the change in score, less penalties, plus at most `BONUS_CAP`."""

from collections.abc import Sequence

from grader.reading import SubCommand, only_reads

DIAGNOSTIC_BONUS, LATER_DIAGNOSTIC_BONUS = 0.05, 0.01
OTHER_BONUS, LATER_OTHER_BONUS = 0.01, 0.002
FULL_BONUSES = 3
BONUS_CAP = 0.2
FAILURE_PENALTY = -0.04
REPEAT_PENALTY = -0.1
LOWEST, HIGHEST = -1.0, 10.0

KILLERS = frozenset({"kill", "pkill", "killall", "fuser"})
# These inspect nothing, so alone they earn no bonus. They often separate output, so repeating them is not penalised.
FILLERS = frozenset({"cd", "echo", "printf", "read", "true", "sleep"})


class Rewards:
    def __init__(self, score: float) -> None:
        self._score = score
        self._bonus_left = BONUS_CAP
        self._diagnostics: set[tuple[tuple[str, ...], ...]] = set()
        self._others: set[tuple[tuple[str, ...], ...]] = set()

    def for_command(self, parts: Sequence[SubCommand], exit_code: int, score: float) -> float:
        diagnostic = is_diagnostic(parts)
        extra = 0.0
        if _repeats(parts):
            extra = REPEAT_PENALTY
        elif diagnostic:
            extra = self._bonus(self._diagnostics, parts, DIAGNOSTIC_BONUS, LATER_DIAGNOSTIC_BONUS)
        elif exit_code == 0 and score == self._score:
            extra = self._bonus(self._others, parts, OTHER_BONUS, LATER_OTHER_BONUS)
        if exit_code != 0 and not diagnostic and not any(part.argv[0] in KILLERS for part in parts):
            extra += FAILURE_PENALTY
        return self.for_score(score, extra)

    def for_score(self, score: float, extra: float = 0.0) -> float:
        change, self._score = score - self._score, score
        return round(min(max(change + extra, LOWEST), HIGHEST), 6)

    def _bonus(
        self, seen: set[tuple[tuple[str, ...], ...]], parts: Sequence[SubCommand], first: float, later: float
    ) -> float:
        key = tuple(part.argv for part in parts)
        if key in seen:
            return 0.0
        seen.add(key)
        bonus = min(first if len(seen) <= FULL_BONUSES else later, self._bonus_left)
        self._bonus_left -= bonus
        return bonus


def is_diagnostic(parts: Sequence[SubCommand]) -> bool:
    return all(map(only_reads, parts)) and any(part.argv[0] not in FILLERS for part in parts)


def _repeats(parts: Sequence[SubCommand]) -> bool:
    """A whole pipeline runs again, although nothing since could have changed its result."""
    pipelines: list[list[SubCommand]] = []
    for part in parts:
        if not (part.piped_into and pipelines):
            pipelines.append([])
        pipelines[-1].append(part)
    seen: set[object] = set()
    for pipeline in pipelines:
        key = tuple((part.argv, part.stdin, part.context) for part in pipeline)
        if key in seen:
            return True
        if not all(map(only_reads, pipeline)):
            seen.clear()
        # A variable may have another value the second time.
        is_fixed = not any("$" in word for part in pipeline for word in part.argv)
        if is_fixed and any(part.argv[0] not in FILLERS for part in pipeline):
            seen.add(key)
    return False
