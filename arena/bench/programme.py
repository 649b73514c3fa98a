"""What a benchmark run measures, and what the figures are held against."""

import platform
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil

from arena.backends.choice import choose_backend
from arena.bench.baselines import bubblewrap_ms, figures_of
from arena.bench.measures import CLIENTS_PER_CORE, Figures, command_s, measure, warm_up
from arena.bench.served import ARENA, serve
from arena.box.supervisor.rlimits import allow_many_open_files
from arena.cores import usable_cores
from arena.runs.plan import make_plan
from arena.wire import Reset
from threats.suites import CLASSICS, HUNTS

CROWD = 1000
BASELINE_CROWD = 256  # The first release refuses many more.
SMALLER_CROWD = 32  # Of full hosts, and where the machine's free memory does not tell how many boxes would fit.
FLEET_EPISODES = 2
IDLE_NOISE_PERCENT = 1  # The kernel counts in hundredths of a second, and the server itself is included.


@dataclass(frozen=True)
class Group:
    """Episodes that are measured together, and how many of them are then left open."""

    name: str
    resets: list[Reset]
    crowd: int

    @classmethod
    def of(cls, name: str, tasks: Sequence[str], episodes: int, crowd: int) -> "Group":
        return cls(name, list(islice(make_plan(list(tasks), f"0-{episodes}"), episodes)), crowd)


@dataclass(frozen=True)
class Row:
    backend: str
    tasks: str
    episodes: int
    figures: Figures


@dataclass(frozen=True)
class Target:
    measure: str
    value: float | None  # None without its baseline.
    limit: str
    met: bool | None


@dataclass(frozen=True)
class Benchmark:
    machine: str
    rows: list[Row]
    baseline: Figures | None  # Of the other installation, on the first row's tasks.
    bubblewrap_ms: float | None
    commands_s: dict[str, float]
    targets: list[Target]


def usual_groups(episodes: int, crowd: int) -> list[Group]:
    return [
        Group.of("T01 to T12", CLASSICS, episodes, crowd),
        Group.of("hunts", [*HUNTS, "hunt-clean"], max(1, episodes // 3), min(crowd, SMALLER_CROWD)),
        *(Group.of(task, [task], FLEET_EPISODES, FLEET_EPISODES) for task in ("fleet-small", "fleet-large")),
    ]


def run_benchmark(
    groups: Sequence[Group], tell: Callable[[str], None], choice: str | None = None, against: Path | None = None
) -> Benchmark:
    """The first group is the one that has baselines and targets."""
    allow_many_open_files()
    backend, first, baseline, rows = choose_backend(choice).usable().name, groups[0], None, []
    if against:
        tell(f"Measuring {against}")
        baseline = figures_of(against, first.resets, min(first.crowd, BASELINE_CROWD), backend)
    commands = {"arena --help": [*ARENA, "--help"], "arena tasks": [*ARENA, "tasks"]}
    commands_s = {name: command_s(command) for name, command in commands.items()}
    bare_ms = bubblewrap_ms()
    with serve(backend, max(group.crowd for group in groups) + CLIENTS_PER_CORE * usable_cores()) as server:
        for group in groups:
            tell(f"Measuring {group.name} on the {backend} back end")
            warm_up(server, [reset for reset in group.resets if reset.seed == 0])
            rows.append(Row(backend, group.name, len(group.resets), measure(server, group.resets, group.crowd)))
    targets = hold_against_targets(rows[0].figures, baseline, bare_ms, commands_s)
    if backend.startswith("vm"):
        targets = hold_against_vm_targets(rows[0].figures)
    commands_s["python -c pass"] = command_s([sys.executable, "-c", "pass"])
    return Benchmark(describe_machine(), rows, baseline, bare_ms, commands_s, targets)


def hold_against_targets(
    ours: Figures, baseline: Figures | None, bare_ms: float | None, commands_s: Mapping[str, float]
) -> list[Target]:
    def at_most(measure: str, value: float | None, limit: float) -> Target:
        return Target(measure, value, f"at most {limit:g}", None if value is None else value <= limit)

    def at_least(measure: str, value: float | None, limit: float) -> Target:
        return Target(measure, value, f"at least {limit:g}", None if value is None else value >= limit)

    gain = ours.episodes_per_s / baseline.episodes_per_s if baseline else None
    return [
        at_most("reset with a spare supervisor, in bare bubblewrap starts", bare_ms and ours.reset_ms / bare_ms, 8),
        at_most("reset made ahead, ms", ours.reset_ahead_ms, 30),
        at_most("ps aux step, times the bare command", ours.step_ms / ours.bare_command_ms, 1.5),
        at_least("oracle episodes a second, times the baseline", gain, 4),
        at_least("episodes open at once", ours.open_episodes, CROWD),
        at_most("MiB for each of those", ours.mib_each, 8),
        at_most("CPU while they idle, % of a core", ours.idle_cpu_percent, IDLE_NOISE_PERCENT),
        at_most("step beside those, times one alone", ours.crowded_step_ms / ours.step_ms, 1.2),
        *(at_most(f"{command}, s", seconds, 0.5) for command, seconds in commands_s.items()),
    ]


def hold_against_vm_targets(ours: Figures) -> list[Target]:
    """They are set for emulation."""
    limits = [("reset, ms", ours.reset_ms, 5000), ("ps aux step, ms", ours.step_ms, 1000)]
    return [Target(measure, value, f"under {limit}", value < limit) for measure, value, limit in limits]


def describe_machine() -> str:
    about = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    return (
        f"{usable_cores()} cores ({model[1] if model else platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()} {platform.release()}, "
        f"Python {platform.python_version()}"
    )
