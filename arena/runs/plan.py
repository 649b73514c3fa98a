"""Which episodes a run plays."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from arena.errors import BadInput
from arena.pool import Pool
from arena.records import MOST_REPEATS, EpisodeRecord, SuiteTag, describe_generators
from arena.scenarios import is_scenario, name_of, read_scenario
from arena.tracks.registry import adaptive_task, case_for, checked, find_task, mode_of, needs_box, task_of
from arena.wire import MAX_SEED, Reset
from threats.genomes import EVOLVED, SELFPLAY_TRIAGE
from threats.suites import CLASSICS, HOST_STEPS, SUITES

ONCE = "Give it once. To play each case several times, add --repeats."


@dataclass(frozen=True)
class Series:
    """One task on many seeds. They stay ranges, so a series of any size is small."""

    reset: Reset
    seeds: list[range]

    @property
    def size(self) -> int:
        return sum(span.stop - span.start for span in self.seeds)

    def paced(self) -> Iterator[tuple[float, Reset]]:
        """Each episode, after the share of the series that comes before it."""
        size = self.size
        for index, seed in enumerate(chain(*self.seeds)):
            yield index / size, self.reset.model_copy(update={"seed": seed})


@dataclass(frozen=True)
class Plan:
    series: dict[str, Series]  # By task name.
    suite: SuiteTag | None = None
    repeats: int = 1

    @property
    def size(self) -> int:
        """In episodes."""
        return sum(series.size for series in self.series.values()) * self.repeats

    @property
    def tasks(self) -> list[Reset]:
        return [series.reset for series in self.series.values()]

    @property
    def settings(self) -> dict[str, Any]:
        reset = next(iter(self.series.values())).reset
        curriculum = max(each.reset.curriculum or "" for each in self.series.values())
        named = {"curriculum": curriculum} if curriculum else {}
        only_hosts = all(task_of(each)[0].name == "host" for each in self.tasks)
        max_steps = reset.max_steps or (HOST_STEPS if only_hosts else None)  # None: each task has its own.
        modes = set(map(mode_of, self.tasks))
        mode = modes.pop() if len(modes) == 1 else None
        return {"mode": mode, "max_steps": max_steps, "clock": reset.clock, **named}

    def versions(self, pool: Pool | None) -> dict[str, str]:
        """What decides an episode's outcome, besides its reset and its actions. Only a pool knows the image's."""
        generators = describe_generators({track.name: track.version for track, _ in map(task_of, self.tasks)})
        image = {"image": pool.image_version()} if pool and self.needs_boxes else {}
        return {"arena": version("threat-arena"), "generators": generators, **image}

    @property
    def needs_boxes(self) -> bool:
        return any(needs_box(each.reset) for each in self.series.values())

    def takes(self, *tasks: str) -> bool:
        return any(adaptive_task(each.reset) in tasks for each in self.series.values())

    def within(self, curriculum: str) -> "Plan":
        if not self.takes(EVOLVED, SELFPLAY_TRIAGE):
            raise BadInput(f"--curriculum is for {EVOLVED} and {SELFPLAY_TRIAGE}. Add --task-ids {EVOLVED}.")
        series = {
            name: Series(each.reset.updated(curriculum=curriculum), each.seeds) if adaptive_task(each.reset) else each
            for name, each in self.series.items()
        }
        return replace(self, series=series)

    def repeated(self, repeats: int) -> "Plan":
        if type(repeats) is not int or not 1 <= repeats <= MOST_REPEATS:
            raise BadInput(f"--repeats is a whole number from 1 to {MOST_REPEATS:,}, not {repeats!r}.")
        if repeats > 1 and (adaptive := next(filter(None, map(adaptive_task, self.tasks)), None)):
            raise BadInput(
                f"{adaptive} takes its cases from a curriculum or an attacker, so none comes twice. "
                "Leave out --repeats, and give more seeds."
            )
        return replace(self, repeats=repeats)

    def episodes(self) -> Iterator[tuple[Reset, int]]:
        """Each with its repeat. Every case is played before any is played again, so a short run covers the most."""
        return ((reset, repeat) for repeat in range(1, self.repeats + 1) for reset in self)

    def __iter__(self) -> Iterator[Reset]:
        """Each case, once."""
        # All tasks advance together, so that a run stopped early has the same mix as a whole one.
        merged = heapq.merge(*(series.paced() for series in self.series.values()), key=lambda paced: paced[0])
        return (reset for _, reset in merged)

    def includes(self, record: EpisodeRecord) -> bool:
        series = self.series.get(record.task)
        return series is not None and record.repeat <= self.repeats and any(record.seed in s for s in series.seeds)

    def contradicts(self, record: EpisodeRecord) -> bool:
        """The record was scored on another scenario of the same name."""
        series = self.series.get(record.task)
        return series is not None and record.score is not None and series.reset.scenario != record.scenario


def choose_plan(
    suite: str | None,
    task_ids: Sequence[str] | None,
    seeds: Sequence[str] | None,
    max_steps: int | None,
    *,
    blind: bool | None,
    default_tasks: Sequence[str] = CLASSICS,
    default_seeds: str = "0-2",
) -> Plan:
    if suite is None:
        tasks = default_tasks if task_ids is None else task_ids
        return make_plan(tasks, default_seeds if seeds is None else ",".join(seeds), blind=blind, max_steps=max_steps)
    fixed = {"--coached": blind is False or None, "--task-ids": task_ids, "--seeds": seeds, "--max-steps": max_steps}
    if given := [option for option, value in fixed.items() if value is not None]:
        raise BadInput(f"A suite fixes its tasks, seeds, mode and steps. Leave out {' and '.join(given)}, or --suite.")
    return suite_plan(suite)


def words(option: object) -> list[str] | None:
    """An option from Python or YAML, which may be one value or several, as the command line would give it."""
    if option is None:
        return None
    return list(map(str, option if isinstance(option, Iterable) and not isinstance(option, str) else [option]))


def make_plan(task_ids: Iterable[str], seeds: str, *, blind: bool | None = None, max_steps: int | None = None) -> Plan:
    spans = parse_seeds(seeds)
    series: dict[str, Series] = {}
    for word in chain.from_iterable(map(_split_tasks, task_ids)):
        reset = make_reset(word, blind=blind, max_steps=max_steps, seed=0)
        name = reset.task
        if name in series and series[name].reset != reset:
            raise BadInput(f"Two different scenarios are called {name}. Rename one: a run knows them by file name.")
        if name in series:
            raise BadInput(f"The task {name} is given twice. {ONCE}")
        series[name] = Series(reset, spans)
    if not series:
        raise BadInput("--task-ids needs at least one task, such as T01. `arena tasks` lists them.")
    return Plan(series)


def suite_plan(name: str) -> Plan:
    if (suite := SUITES.get(name.strip().lower())) is None:
        raise BadInput(f"There is no suite {name[:40]!r}. Choose from: {', '.join(SUITES)}.")
    series = {
        task: Series(make_reset(task, blind=True, max_steps=suite.max_steps), [seeds])
        for task, seeds in suite.seeds.items()
    }
    return Plan(series, SuiteTag(name=suite.name, version=suite.version, episodes=suite.size))


def make_reset(task: str, *, blind: bool | None = None, **fields: object) -> Reset:
    """From command-line options, where None means the default."""
    fields["mode"] = None if blind is None else "blind" if blind else "coached"
    given = {name: value for name, value in fields.items() if value is not None}
    reset = Reset.parse({**_task_fields(task), **given})
    try:
        reset = checked(reset)
    except BadInput as error:
        raise BadInput(f"{error} Or give a scenario's file, ending in .yaml, or an incident's folder.") from None
    if reset.scenario or isinstance(reset.task_id, list):
        case_for(reset)  # Parts that cannot share a box are refused before anything is played or written.
    return reset


def _task_fields(task: str) -> dict[str, Any]:
    """`t01` is T01, `T04+T01` is both threats on one box, and `cases/my.yaml` is a scenario called my.yaml."""
    if is_scenario(task) and not find_task(task):  # A folder called T04 is ./T04.
        return {"task_id": name_of(Path(task)), "scenario": read_scenario(task)}
    return {"task_id": task.split("+")}


def _split_tasks(value: str) -> list[str]:
    """A path may hold spaces and commas, so it must be an argument of its own."""
    return [value] if is_scenario(value) else _split(value)


def parse_seeds(text: str) -> list[range]:
    """`0-9,42` as sorted ranges."""
    spans: list[range] = []
    for first, last in sorted(_seed_bounds(word) for word in _split(text) or [text]):
        if spans and first < spans[-1].stop:
            raise BadInput(f"The seed {first} is given twice. {ONCE}")
        spans.append(range(first, last + 1))
    return spans


def parse_seed(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,19}", text.strip()) or int(text) > MAX_SEED:
        raise BadInput(f"Bad seed {text[:40]!r}. Give a whole number from 0 to 2^63-1.")
    return int(text)


def _seed_bounds(word: str) -> tuple[int, int]:
    if match := re.fullmatch(r"([0-9]{1,19})(?:-([0-9]{1,19}))?", word):
        first, last = int(match[1]), int(match[2] or match[1])
        if first <= last <= MAX_SEED:
            return first, last
    raise BadInput(f"Bad seed {word[:40]!r}. Give numbers from 0 to 2^63-1, or rising ranges: 7, 0-9 or 0-4,10.")


def _split(text: str) -> list[str]:
    return text.replace(",", " ").split()
