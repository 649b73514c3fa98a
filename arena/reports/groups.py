"""Estimates of every measure: overall, and by level, task and technique."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from pydantic import BaseModel

from arena.reports.formats import Measure
from arena.reports.intervals import Estimate, Interval, estimate
from arena.reports.results import Row, Values
from arena.runs.attempts import Case
from arena.tracks.registry import task_list

MEASURES: tuple[Measure, ...] = get_args(Measure)

# A measure that applies to none of the group's episodes is absent.
Group = dict[Measure, Estimate]
_Members = list[tuple[Case, Values]]


class Groups(BaseModel):
    overall: Group
    by_level: dict[str, Group]
    by_task: dict[str, Group]
    by_technique: dict[str, Group]


def ceilings(rows: Sequence[Row]) -> dict[Measure, float]:
    """The most that each measure can be. Tokens and cost have no limit, so the costliest episode stands in."""
    return dict.fromkeys(MEASURES, 1.0) | {
        "score": max([1, *(row.values["score"] for row in rows)]),  # Another program's scores may pass 1.
        "steps": max((max(row.terms["max_steps"], row.values["steps"]) for row in rows), default=0),
        "tokens": max((row.values.get("tokens", 0) for row in rows), default=0),
        "cost": max((row.values.get("cost", 0) for row in rows), default=0),
    }


def estimate_groups(rows: Iterable[Row], bounds: Mapping[Measure, Interval], *, grouped: bool = True) -> Groups:
    """Without `grouped` it gives only the overall figures, in a hundredth of the time."""
    everyone: _Members = []
    levels: dict[str, _Members] = defaultdict(list, {task["level"]: [] for task in task_list()})
    tasks: dict[str, _Members] = defaultdict(list)
    techniques: dict[str, _Members] = defaultdict(list)
    for row in rows:
        for members in (everyone, levels[row.level], tasks[row.case.task]):
            members.append((row.case, row.values))
        for technique, values in row.by_technique.items():
            techniques[technique].append((row.case, values))
    if not grouped:
        return Groups(overall=_group(everyone, bounds), by_level={}, by_task={}, by_technique={})
    return Groups(
        overall=_group(everyone, bounds),
        by_level={name: _group(members, bounds) for name, members in levels.items() if members},
        by_task={name: _group(members, bounds) for name, members in sorted(tasks.items())},
        by_technique={name: _group(members, bounds) for name, members in sorted(techniques.items())},
    )


def _group(members: _Members, bounds: Mapping[Measure, Interval]) -> Group:
    return {
        measure: estimate(found, bounds[measure])
        for measure in MEASURES
        if (found := [(case, values[measure]) for case, values in members if measure in values])
    }
