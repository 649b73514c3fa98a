"""Casework is solvable by evidence, through tools and shell alike, and by nothing less."""

from collections.abc import Iterator, Sequence
from functools import partial

from arena.agents.base import Idle
from arena.tracks import Auditor, Check
from arena.tracks.casework.shortcuts import CASEWORK_SHORTCUTS
from arena.tracks.checks import blind_resets, check_all, check_oracle_records, mean_score, where
from arena.tracks.oracle import Oracle
from arena.wire import Reset

LEAST_ORACLE_SCORE, MOST_IDLE_SCORE, MOST_SHORTCUT_SCORE = 0.95, 0.05, 0.35


def audit_casework(auditor: Auditor, tasks: Sequence[str], shortcut_seeds: range) -> Iterator[Check]:
    for task in tasks:
        yield from check_solvable(auditor, task, blind_resets([task], auditor.seeds(5, 100)))
    yield from check_shortcuts(auditor, {task: blind_resets([task], shortcut_seeds) for task in tasks})


def check_solvable(auditor: Auditor, task: str, resets: list[Reset]) -> Iterator[Check]:
    by_tools = list(auditor.play(Oracle, resets))
    yield from check_oracle_records(task, by_tools)
    mean = mean_score(by_tools)
    yield Check(
        f"oracle's score on {task}", f"{mean:.3f}", f"at least {LEAST_ORACLE_SCORE}", mean >= LEAST_ORACLE_SCORE
    )
    pairs = zip(by_tools, auditor.play(partial(Oracle, prefer_shell=True), resets), strict=True)
    faults = tuple(
        f"{where(tools)}: {tools.score} by tools, {shell.score} by shell"
        for tools, shell in pairs
        if (tools.score, tools.reward) != (shell.score, shell.reward)
    )
    yield check_all(f"the shell earns the same on {task}", len(resets), faults)


def check_shortcuts(auditor: Auditor, groups: dict[str, list[Reset]]) -> Iterator[Check]:
    """Each task is held to the limit by itself."""
    for name, make_agent in {"idle": lambda reset: Idle(), **CASEWORK_SHORTCUTS}.items():
        limit = MOST_IDLE_SCORE if name == "idle" else MOST_SHORTCUT_SCORE
        means = {task: mean_score(list(auditor.play(make_agent, resets))) for task, resets in groups.items()}
        faults = tuple(f"{task}: it averages {mean:.3f}" for task, mean in means.items() if mean >= limit)
        measured = ", ".join(f"{task} {mean:.3f}" for task, mean in means.items())
        yield Check(f"casework shortcut: {name}", measured, f"under {limit}", not faults, faults)
