"""What every track must do, whoever wrote it."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from arena.agents.base import Idle
from arena.audit.auditor import PoolAuditor
from arena.pool import local_pool
from arena.runs.replay import check_episodes
from arena.tracks import Check, Track
from arena.tracks.checks import check_all, what_went_wrong, where
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for, needs_box, tracks
from arena.wire import Reset
from threats.scenario import digest


def check_conformance(auditor: PoolAuditor, track: Track) -> Iterator[Check]:
    resets = [reset for seed in auditor.seeds(1, 5) for reset in track.samples(seed)]

    def check(what: str, faults: list[str]) -> Check:
        return check_all(f"{track.name}: {what}", len(resets), faults)

    # A new interpreter orders its sets differently, and has none of this one's state.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as elsewhere:
        theirs = elsewhere.map(_digest, resets)
        differing = [reset for reset, other in zip(resets, theirs, strict=True) if _digest(reset) != other]
    yield check("a seed gives one case", [f"{reset.task} seed {reset.seed}" for reset in differing])
    yield check(
        "a case is as its track declares", [f"{each.task}: {fault}" for each in resets if (fault := _undeclared(each))]
    )
    records = list(auditor.play(Oracle, resets))
    yield check("oracle solves", [f"{where(each)}: {what_went_wrong(each)}" for each in records if not each.solved])
    yield check("idle does not", [where(each) for each in auditor.play(lambda reset: Idle(), resets) if each.solved])
    replays = check_episodes(records, auditor.jobs, local_pool(auditor.backend))
    yield check("replays agree", [f"{each.name}: {each.detail}" for each in replays if each.detail])


def _digest(reset: Reset) -> str:
    case = case_for(reset)
    return digest(repr((case.briefing, case.machines, case.solution)).encode())


def _undeclared(reset: Reset) -> str | None:
    case = case_for(reset)
    if bool(case.machines) != needs_box(reset):
        return "needs_box must be true exactly when the case has a machine"
    listed = [tool for each in tracks().values() for tool in each.tools]
    unlisted = [tool for tool in case.tools if not any(issubclass(tool, each) for each in listed)]
    return f"{unlisted[0].tool_name()} is not among the track's tools" if unlisted else None
