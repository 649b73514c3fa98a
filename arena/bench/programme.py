"""What a benchmark run measures, and what the figures are held against."""

import platform
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from arena.backends.choice import choose_backend
from arena.bench.measures import CLIENTS_PER_CORE, Figures, command_s, measure, warm_up
from arena.bench.served import ARENA, serve
from arena.box.backend import shortfall
from arena.box.supervisor.rlimits import allow_many_open_files
from arena.cores import usable_cores
from arena.errors import BadInput
from arena.wire import Reset

# The first group opens as many episodes as asked. The other groups and the baseline open this share of them.
SMALLER_CROWD = 1 / 8
MIB_TO_SPARE_EACH = 40
IDLE_NOISE_PERCENT = 1  # The kernel counts in hundredths of a second, and the server itself is included.


@dataclass(frozen=True)
class Row:
    backend: str
    tasks: str
    episodes: int
    figures: Figures


@dataclass(frozen=True)
class Target:
    measure: str
    value: float | None  # None without a baseline.
    limit: str
    met: bool | None


@dataclass(frozen=True)
class Benchmark:
    machine: str
    rows: list[Row]
    baseline: Row | None
    why_no_baseline: str
    commands_s: dict[str, float]
    targets: list[Target]


def run_benchmark(
    groups: Mapping[str, Sequence[Reset]], open_episodes: int, tell: Callable[[str], None], choice: str | None = None
) -> Benchmark:
    """The first group is the one that has a baseline and targets."""
    if open_episodes > (room := psutil.virtual_memory().available // (MIB_TO_SPARE_EACH << 20)):
        raise BadInput(f"This machine's free memory is too little for {open_episodes} episodes. Give --open {room}.")
    allow_many_open_files()
    backend, fewer = choose_backend(choice).usable().name, max(1, int(open_episodes * SMALLER_CROWD))
    first, *others = groups

    def rows_of(backend: str, crowds: dict[str, int]) -> list[Row]:
        rows = []
        with serve(backend, open_episodes + CLIENTS_PER_CORE * usable_cores()) as server:
            for name, crowd in crowds.items():
                tell(f"Measuring {name} on the {backend} back end")
                warm_up(server, [reset for reset in groups[name] if reset.seed == 0])
                rows.append(Row(backend, name, len(groups[name]), measure(server, groups[name], crowd)))
        return rows

    commands = {"arena --help": [*ARENA, "--help"], "arena tasks": [*ARENA, "tasks"]}
    commands_s = {name: command_s(command) for name, command in commands.items()}
    rows = rows_of(backend, {first: open_episodes} | dict.fromkeys(others, fewer))
    why_not = why_no_docker(backend)
    baseline = None if why_not else rows_of("docker", {first: fewer})[0]
    targets = hold_against_targets(rows[0].figures, baseline.figures if baseline else None, commands_s)
    if backend.startswith("vm"):
        targets = hold_against_vm_targets(rows[0].figures)
    commands_s["python -c pass"] = command_s([sys.executable, "-c", "pass"])
    return Benchmark(describe_machine(), rows, baseline, why_not, commands_s, targets)


def why_no_docker(backend: str) -> str:
    """Nothing, if it can be the baseline of `backend`."""
    if backend == "docker":
        return "Docker is the back end."
    return " ".join(shortfall(next(choose_backend("docker").candidates()).prerequisites()).split())


def hold_against_targets(ours: Figures, docker: Figures | None, commands_s: Mapping[str, float]) -> list[Target]:
    def at_most(measure: str, value: float, limit: float) -> Target:
        return Target(measure, value, f"at most {limit:g}", value <= limit)

    def at_least(measure: str, value: float | None, limit: float) -> Target:
        return Target(measure, value, f"at least {limit:g}", None if value is None else value >= limit)

    return [
        at_least("reset, times faster than Docker", docker.reset_ms / ours.reset_ms if docker else None, 8),
        at_most("reset, ms", ours.reset_ms, 70),
        at_most("reset made ahead, ms", ours.reset_ahead_ms, 30),
        at_most("ps aux step, times the bare command", ours.step_ms / ours.bare_command_ms, 2),
        at_least("oracle episodes a second", ours.episodes_per_s, 10),
        at_most(f"MiB each, with {ours.open_episodes} open", ours.mib_each, 15),
        at_most("CPU while they idle, % of a core", ours.idle_cpu_percent, IDLE_NOISE_PERCENT),
        at_most("step with those open, times one alone", ours.crowded_step_ms / ours.step_ms, 1.5),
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
