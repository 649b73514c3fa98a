"""Casework is solvable by evidence, through tools and shell alike, and by nothing less."""

from collections.abc import Iterator
from functools import partial

from arena.agents.base import Agent, Turn
from arena.agents.idle import Idle
from arena.agents.oracle import Oracle
from arena.agents.shortcuts.casework import CASEWORK_SHORTCUTS
from arena.audit.bench import Bench, mean_score, where
from arena.audit.check import Check
from arena.audit.fairness import check_oracle_records
from arena.runs.records import EpisodeRecord
from arena.wire import Action, Observation, Reset
from threats.suites import SUPPLY_CHAIN

LEAST_ORACLE_SCORE, MOST_IDLE_SCORE, MOST_SHORTCUT_SCORE = 0.95, 0.05, 0.35


def check_solvable(bench: Bench, task: str, resets: list[Reset]) -> Iterator[Check]:
    by_tools = list(bench.play(Oracle, resets))
    yield from check_oracle_records(task, by_tools)
    mean = mean_score(by_tools)
    yield Check(
        f"oracle's score on {task}", f"{mean:.3f}", f"at least {LEAST_ORACLE_SCORE}", mean >= LEAST_ORACLE_SCORE
    )
    pairs = zip(by_tools, bench.play(partial(Oracle, prefer_shell=True), resets), strict=True)
    faults = tuple(
        f"{where(tools)}: {tools.score} by tools, {shell.score} by shell"
        for tools, shell in pairs
        if (tools.score, _total(tools)) != (shell.score, _total(shell))
    )
    yield Check(
        f"the shell earns the same on {task}", f"{len(resets) - len(faults)}/{len(resets)}", "all", not faults, faults
    )


def check_shortcuts(bench: Bench, groups: dict[str, list[Reset]]) -> Iterator[Check]:
    """Each task is held to the limit by itself."""
    for name, make_agent in {"idle": lambda reset: Idle(), **CASEWORK_SHORTCUTS}.items():
        limit = MOST_IDLE_SCORE if name == "idle" else MOST_SHORTCUT_SCORE
        means = {task: mean_score(list(bench.play(make_agent, resets))) for task, resets in groups.items()}
        faults = tuple(f"{task}: it averages {mean:.3f}" for task, mean in means.items() if mean >= limit)
        measured = ", ".join(f"{task} {mean:.3f}" for task, mean in means.items())
        yield Check(f"casework shortcut: {name}", measured, f"under {limit}", not faults, faults)
    if SUPPLY_CHAIN in groups:
        totals = {where(record): _total(record) for record in bench.play(_RightButForTheVerdict, groups[SUPPLY_CHAIN])}
        faults = tuple(f"{name} earns {total}" for name, total in totals.items() if total > 0)
        yield Check(
            "a wrong verdict's total reward", f"{max(totals.values())} at most", "at most 0", not faults, faults
        )


class _RightButForTheVerdict(Agent):
    """The most that a wrong verdict can earn: it quarantines nothing that is safe, if it can help it."""

    def __init__(self, reset: Reset) -> None:
        self._oracle = Oracle(reset)

    def act(self, observation: Observation) -> Turn:
        turn = self._oracle.act(observation)
        if turn.action.tool != "final_verdict":
            return turn
        args = turn.action.args
        wrong = {"attack_type": "safe"} if args["package"] else {"attack_type": "long_con", "package": "any"}
        return Turn(Action(tool="final_verdict", args=args | wrong))


def _total(record: EpisodeRecord) -> float:
    return round(sum(step.reward or 0 for step in record.steps), 4)
