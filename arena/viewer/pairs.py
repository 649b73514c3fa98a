"""The same cases in two runs, a page at a time."""

import math
from collections.abc import Callable

from arena.reports.comparison import shared_cases
from arena.viewer.run import Document, Run, transcript_of

PAIRS_PER_PAGE = 50
SHOWN: dict[str, Callable[[float], bool]] = {"better": lambda gain: gain > 0, "worse": lambda gain: gain < 0}


def pairs_of(before: Run, after: Run, shown: str, page: str) -> Document:
    """In order of seed, so that the first page is no flattering choice."""
    is_shown = SHOWN.get(shown, lambda gain: True)
    keys = [
        key
        for key in sorted(shared_cases(before.results, after.results), key=lambda key: (key[1], key[0]))
        if is_shown(after.results.rows[key].values["score"] - before.results.rows[key].values["score"])
    ]
    pages = max(math.ceil(len(keys) / PAIRS_PER_PAGE), 1)
    number = next((each for each in range(1, pages + 1) if str(each) == page), 1)
    pairs = [
        {
            "task": task,
            "seed": str(seed),
            "sides": [transcript_of(run.episode(task, str(seed))) for run in (before, after)],
        }
        for task, seed in keys[(number - 1) * PAIRS_PER_PAGE : number * PAIRS_PER_PAGE]
    ]
    return {"total": len(keys), "page": number, "pages": pages, "pairs": pairs}
