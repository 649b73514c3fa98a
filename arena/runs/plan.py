"""Which episodes a run plays."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import threats
from arena.errors import BadInput
from arena.runs.records import EpisodeRecord
from arena.wire import MAX_SEED, Reset


@dataclass(frozen=True)
class Plan:
    """Every task with every seed. Seeds stay ranges, so a plan of any size is small."""

    tasks: list[str | list[str]]
    seeds: list[range]
    template: Reset

    @property
    def size(self) -> int:
        return len(self.tasks) * sum(span.stop - span.start for span in self.seeds)

    @property
    def settings(self) -> dict[str, Any]:
        return self.template.model_dump(exclude={"task_id", "seed"})

    def __iter__(self) -> Iterator[Reset]:
        # Seed by seed, so that a run stopped early has met every task equally often.
        for span in self.seeds:
            for seed in span:
                for task_id in self.tasks:
                    yield self.template.model_copy(update={"task_id": task_id, "seed": seed})

    def includes(self, record: EpisodeRecord) -> bool:
        return record.task_id in self.tasks and any(record.seed in span for span in self.seeds)


def make_plan(task_ids: Iterable[str], seeds: str, *, blind: bool = False, max_steps: int | None = None) -> Plan:
    return Plan(parse_tasks(task_ids), parse_seeds(seeds), make_reset(blind=blind, max_steps=max_steps))


def make_reset(*, blind: bool, **fields: object) -> Reset:
    """From command-line options, where None means the default."""
    given = {name: value for name, value in fields.items() if value is not None}
    return Reset.parse({"mode": "blind" if blind else "coached", **given})


def parse_task(name: str) -> str | list[str]:
    """`t01` is T01, and `T04+T01` is both threats on one box."""
    try:
        ids = sorted({threats.resolve(part).id for part in name.split("+")})
    except threats.UnknownTask as error:
        raise BadInput(str(error)) from None
    return ids[0] if len(ids) == 1 else ids


def parse_tasks(values: Iterable[str]) -> list[str | list[str]]:
    tasks: list[str | list[str]] = []
    for name in _words(" ".join(values)):
        if (task := parse_task(name)) not in tasks:
            tasks.append(task)
    if not tasks:
        raise BadInput("--task-ids needs at least one task, such as T01. `arena tasks` lists them.")
    return tasks


def parse_seeds(text: str) -> list[range]:
    """`0-9,42` as sorted ranges that do not overlap."""
    spans: list[range] = []
    for first, last in sorted(_seed_bounds(word) for word in _words(text) or [text]):
        spans.append(range(max(first, spans[-1].stop) if spans else first, last + 1))
        if not spans[-1]:
            spans.pop()
    return spans


def _seed_bounds(word: str) -> tuple[int, int]:
    if match := re.fullmatch(r"([0-9]{1,19})(?:-([0-9]{1,19}))?", word):
        first, last = int(match[1]), int(match[2] or match[1])
        if first <= last <= MAX_SEED:
            return first, last
    raise BadInput(f"Bad seed {word[:40]!r}. Give numbers from 0 to 2^63-1, or rising ranges: 7, 0-9 or 0-4,10.")


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
