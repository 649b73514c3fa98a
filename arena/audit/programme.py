"""Which checks an audit runs, and on which cases."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from arena.agents.shortcuts import SHORTCUTS
from arena.audit import adaptive, casework
from arena.audit.bench import Bench
from arena.audit.check import Check
from arena.audit.classifier import check_metadata
from arena.audit.fairness import check_oracle
from arena.audit.levels import check_levels
from arena.audit.metadata import things_in
from arena.audit.replays import check_replays
from arena.audit.shortcuts import check_shortcut
from arena.scenarios import scenario_for
from arena.wire import Mode, Reset
from threats import TASKS
from threats.splits import HELD_OUT_SEEDS
from threats.suites import CLASSICS, HUNTS, SUPPLY_CHAIN

CASEWORK = ("soc", "supply-chain")


@dataclass(frozen=True)
class Depth:
    """Seeds per task for each check."""

    classics: int
    hunts: int
    held_out: int
    shortcut_classics: int
    shortcut_hunts: int
    playbook: int
    metadata: int
    replays: int  # In all.
    casework: int
    shortcut_casework: int
    adaptive: int  # In all.


QUICK = Depth(
    1,
    4,
    1,
    shortcut_classics=1,
    shortcut_hunts=2,
    playbook=12,
    metadata=8,
    replays=10,
    casework=5,
    shortcut_casework=10,
    adaptive=12,
)
FULL = Depth(
    25,
    200,
    10,
    shortcut_classics=5,
    shortcut_hunts=13,
    playbook=50,
    metadata=30,
    replays=100,
    casework=100,
    shortcut_casework=50,
    adaptive=144,
)


def audit_built_in(bench: Bench, depth: Depth, jobs: int, track: str | None = None) -> Iterator[Check]:
    if track in (None, "host"):
        yield from _audit_hosts(bench, depth)
    if tasks := [task.id for task in TASKS.values() if task.track in CASEWORK and track in (None, task.track)]:
        for task in tasks:
            yield from casework.check_solvable(bench, task, _resets([task], range(depth.casework)))
        # A guess wins one supply-chain case in nine outright, so its mean takes more of them to settle.
        seeds = {task: range(depth.shortcut_casework * (3 if task == SUPPLY_CHAIN else 1)) for task in tasks}
        yield from casework.check_shortcuts(bench, {task: _resets([task], seeds[task]) for task in tasks})
    if track in (None, "triage"):
        yield from adaptive.check_triage(bench)
    if track in (None, "self-play"):
        yield from adaptive.check_self_play(bench, depth.adaptive)
    if track in (None, "curriculum"):
        yield from adaptive.check_evolved(bench, depth.adaptive)
    if bench.sample:
        yield check_replays(bench.sample[: depth.replays], jobs)


def _audit_hosts(bench: Bench, depth: Depth) -> Iterator[Check]:
    classics = _resets(CLASSICS, range(depth.classics))
    yield from check_oracle(bench, "T01 to T12", classics + _resets(CLASSICS, range(depth.classics), "coached"))
    for task in [*HUNTS, "hunt-clean"]:
        yield from check_oracle(bench, task, _resets([task], range(depth.hunts)))
    yield from check_oracle(bench, "held-out hunts", _resets(HUNTS, HELD_OUT_SEEDS[: depth.held_out]))
    yield from check_levels(bench, {task: _resets([task], range(depth.playbook)) for task in HUNTS})
    groups = {
        "T02 to T12": _resets(CLASSICS[1:], range(depth.shortcut_classics)),
        "hunts": _resets(HUNTS, range(depth.shortcut_hunts)),
    }
    yield from _check_soundness(bench, groups, _resets(CLASSICS + HUNTS, range(depth.metadata)))
    yield bench.check_rewards()


def audit_own(bench: Bench, scenario: Reset, depth: Depth, jobs: int) -> Iterator[Check]:
    def on_seeds(count: int) -> list[Reset]:
        return [scenario.model_copy(update={"seed": seed}) for seed in range(count)]

    yield from check_oracle(bench, str(scenario.task_id), on_seeds(max(depth.hunts, 10)))
    if scenario_for(scenario).threats:  # In a false alarm, doing nothing is the work.
        yield from _check_soundness(bench, {"solved, score": on_seeds(2 * depth.shortcut_hunts)}, on_seeds(150))
    yield bench.check_rewards()
    yield check_replays(bench.sample[: depth.replays], jobs)


def _check_soundness(bench: Bench, groups: dict[str, list[Reset]], for_metadata: list[Reset]) -> Iterator[Check]:
    for name, shortcut in SHORTCUTS.items():
        yield check_shortcut(bench, name, shortcut, groups)
    yield from check_metadata(list(bench.each(things_in, for_metadata)))


def _resets(tasks: Iterable[str], seeds: range, mode: Mode = "blind") -> list[Reset]:
    return [Reset(task_id=task, seed=seed, mode=mode) for task in tasks for seed in seeds]
