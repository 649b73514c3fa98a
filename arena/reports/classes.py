"""How each true class was called, on the tracks that ask for one."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

from arena.breakdown import Classification
from arena.reports.intervals import Estimate, estimate
from arena.reports.results import Row
from arena.runs.attempts import Case

NO_ANSWER = "none"


class Classes(BaseModel):
    accuracy: dict[str, Estimate]  # By true class.
    confusion: dict[str, dict[str, int]]  # By true class, then by the one given.

    @property
    def names(self) -> list[str]:
        """The true classes, and then any other that was given."""
        given = {name for counts in self.confusion.values() for name in counts}
        return [*self.confusion, *sorted(given - self.confusion.keys())]


def classes_by_track(rows: Iterable[Row]) -> dict[str, Classes]:
    calls = defaultdict(list)
    for row in rows:
        if row.classification:
            calls[row.track].append((row.case, row.classification))
    return {track: _classes(each) for track, each in sorted(calls.items())}


def classes_of(classified: Iterable[tuple[str, Classification]]) -> Classes:
    """From each episode's task, and the class that it gave. Each counts as a case of its own."""
    return _classes((Case(task, number, ""), called) for number, (task, called) in enumerate(classified))


def _classes(classified: Iterable[tuple[Case, Classification]]) -> Classes:
    calls = defaultdict(list)
    for case, called in sorted(classified, key=lambda pair: pair[1]["truth"]):
        calls[called["truth"]].append((case, called["given"] or NO_ANSWER))
    return Classes(
        accuracy={
            truth: estimate([(case, given == truth) for case, given in each], (0, 1)) for truth, each in calls.items()
        },
        confusion={truth: dict(Counter(given for _, given in each)) for truth, each in calls.items()},
    )
