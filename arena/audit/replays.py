"""A score depends on the seed and the commands alone."""

import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from arena.backends.choice import BackendChoice
from arena.cores import usable_cores
from arena.pool import local_pool
from arena.records import EpisodeRecord
from arena.runs.replay import check_episode
from arena.tracks import Check
from arena.tracks.checks import check_all

PAUSES_S = (0, 0, 0, 0, 0.01, 0.05, 0.2, 1.1)
_NEW_INTERPRETER = multiprocessing.get_context("spawn")


def check_replays(records: list[EpisodeRecord], jobs: int, backend: BackendChoice) -> Check:
    """In other processes, with every core kept busy, and with random pauses in every other episode."""
    if not records:
        return Check("replays give the same score", "no episode scored above the floor", "all", passed=False)
    with _every_core_busy(), ProcessPoolExecutor(2 * jobs, _NEW_INTERPRETER) as pool:
        faults = tuple(filter(None, pool.map(partial(_replay, backend), range(len(records)), records)))
    return check_all("replays give the same score", len(records), faults)


def _replay(backend: BackendChoice, number: int, record: EpisodeRecord) -> str:
    chance = random.Random(number)
    check = check_episode(record, lambda: time.sleep(number % 2 * chance.choice(PAUSES_S)), local_pool(backend))
    return "" if check.status == "confirmed" else f"{check.name}: {check.detail}"


@contextmanager
def _every_core_busy() -> Iterator[None]:
    spinners = [_NEW_INTERPRETER.Process(target=_spin, args=[os.getpid()]) for _ in range(usable_cores())]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.join()


def _spin(owner: int) -> None:
    while os.getppid() == owner:
        pass
