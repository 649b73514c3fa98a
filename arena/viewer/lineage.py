"""Whether one run's model was trained from another's. Only then are the two a before and an after."""

from datetime import datetime
from itertools import permutations
from typing import Literal

from arena.reports.policies import trainings_of
from arena.viewer.leagues import League
from arena.viewer.run import Run

Relation = Literal["trained", "unknown", "unrelated"]


def relation(before: Run, after: Run) -> Relation:
    """`unknown` if the second has had the first's trainings and more, but nothing says from which model."""
    earlier, later = trainings_of(before.header), trainings_of(after.header)
    if earlier is None or later is None or earlier == later or later[: len(earlier)] != earlier:
        return "unrelated"
    bases = {_base_of(before), _base_of(after)}
    return "unknown" if None in bases else "trained" if len(bases) == 1 else "unrelated"


def usual_pair(leagues: list[League]) -> tuple[Run, Run] | None:
    """The least and the most trained of one model, on the same cases. Live hosts come first, then the most cases."""

    def merit(pair: tuple[Run, Run]) -> tuple[bool, bool, int, int, datetime]:
        earlier, later = (len(trainings_of(run.header) or ()) for run in pair)
        rows = pair[1].results.rows.values()
        is_live = any(row.track == "host" for row in rows)
        # Of two rounds of one stage, the later is shown, because choosing the better would flatter the training.
        return relation(*pair) == "trained", is_live, later - earlier, len(rows), pair[1].header.started

    pairs = (pair for league in leagues for pair in permutations(league.ranks, 2) if relation(*pair) != "unrelated")
    return max(pairs, key=merit, default=None)


def _base_of(run: Run) -> str | None:
    return run.header.settings.get("base_model") if trainings_of(run.header) else run.agent
