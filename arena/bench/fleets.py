"""What a large fleet costs. Its steps differ widely, as jobs and intruders act in only some minutes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, median

import psutil

from arena.backends.choice import choose_backend
from arena.bench.measures import QUIET_S, bare_ps_s
from arena.bench.programme import Target, describe_machine
from arena.bench.served import Served, serve
from arena.wire import Reset

TASK = "fleet-large"
STEPS = 60  # An hour, in which every job runs twice and the intruder is awake for most of the time.


@dataclass(frozen=True)
class FleetFigures:
    backend: str
    reset_s: float  # The median.
    slowest_reset_s: float
    most_mib: float  # After its last step.
    added_s: float  # The mean of a step's time beyond that of its command.
    most_added_s: float


@dataclass(frozen=True)
class FleetBenchmark:
    machine: str
    figures: FleetFigures
    targets: list[Target]


def run_fleet_benchmark(episodes: int, tell: Callable[[str], None], choice: str | None = None) -> FleetBenchmark:
    backend = choose_backend(choice).usable().name
    tell(f"Measuring {TASK} on the {backend} back end")
    with serve(backend, 2) as server:
        figures = _measure(server, backend, episodes)
    return FleetBenchmark(describe_machine(), figures, hold_against_targets(figures))


def hold_against_targets(figures: FleetFigures) -> list[Target]:
    limits = [
        ("slowest reset, s", figures.slowest_reset_s, 8),
        ("most memory, MiB", figures.most_mib, 1024),
        ("added to a step, s", figures.added_s, 0.5),
    ]
    return [Target(measure, value, f"under {limit}", value < limit) for measure, value, limit in limits]


def _measure(server: Served, backend: str, episodes: int) -> FleetFigures:
    with server.client() as client:  # It builds any missing layer, and compiles the templates.
        client.reset(Reset(task_id=TASK, seed=episodes))
    resets, sizes, added = [], [], []
    for seed in range(episodes):
        time.sleep(QUIET_S)
        available = psutil.virtual_memory().available
        with server.client() as client:
            client.reset(Reset(task_id=TASK, seed=seed))
            resets.append(client.seconds)
            for _ in range(STEPS):
                command_s = bare_ps_s(client)
                added.append(client.seconds - command_s)
            sizes.append((available - psutil.virtual_memory().available) / 2**20)
    return FleetFigures(backend, median(resets), max(resets), max(sizes), fmean(added), max(added))
