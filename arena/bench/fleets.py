"""What a large fleet costs. Its steps differ widely, as jobs and intruders act in only some minutes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, median

import psutil

from arena.backends.choice import choose_backend
from arena.bench.measures import BARE_PS, QUIET_S
from arena.bench.programme import Target, describe_machine, why_no_docker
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
    rows: list[FleetFigures]  # The second is the baseline, which plays only the first seed.
    why_no_baseline: str
    targets: list[Target]


def run_fleet_benchmark(episodes: int, tell: Callable[[str], None], choice: str | None = None) -> FleetBenchmark:
    backend = choose_backend(choice).usable().name
    why_not, rows = why_no_docker(backend), []
    for name, count in [(backend, episodes), *([] if why_not else [("docker", 1)])]:
        tell(f"Measuring {TASK} on the {name} back end")
        with serve(name, 2) as server:
            rows.append(_measure(server, name, count))
    return FleetBenchmark(describe_machine(), rows, why_not, hold_against_targets(rows[0]))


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
                started, ended = map(float, client.step(BARE_PS)["stderr"].split()[:2])
                added.append(client.seconds - (ended - started))
            sizes.append((available - psutil.virtual_memory().available) / 2**20)
    return FleetFigures(backend, median(resets), max(resets), max(sizes), fmean(added), max(added))
