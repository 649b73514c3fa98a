"""Fleets can be won by following evidence, and not by acting on everything or on one host."""

from collections.abc import Iterator, Mapping

from arena.agents.playbook import Playbook
from arena.tracks import Auditor, Check
from arena.tracks.checks import blind_resets, check_oracle, check_shortcut, on_seeds, solved_and_score
from arena.tracks.fleet.shortcuts import SHORTCUTS
from arena.wire import Reset
from threats.splits import HELD_OUT_SEEDS
from threats.suites import FLEETS


def audit_built_in(auditor: Auditor) -> Iterator[Check]:
    for task in FLEETS:
        yield from check_oracle(auditor, task, blind_resets([task], auditor.seeds(2, 50)))
    yield from check_oracle(
        auditor, "held-out fleets", blind_resets(FLEETS, HELD_OUT_SEEDS[: len(auditor.seeds(1, 4))])
    )
    sizes = {task: blind_resets([task], auditor.seeds(2, 8)) for task in FLEETS}
    yield from check_shortcuts(auditor, sizes)
    played = {task: list(auditor.play(lambda reset: Playbook(), resets)) for task, resets in sizes.items()}
    yield Check("playbook on fleets", solved_and_score(played))


def audit_own(auditor: Auditor, scenario: Reset) -> Iterator[Check]:
    yield from check_oracle(auditor, scenario.task, on_seeds(scenario, auditor.seeds(4, 50)))
    yield from check_shortcuts(auditor, {"solved, score": on_seeds(scenario, auditor.seeds(2, 8))})


def check_shortcuts(auditor: Auditor, groups: Mapping[str, list[Reset]]) -> Iterator[Check]:
    for name, make_agent in SHORTCUTS.items():
        yield check_shortcut(auditor, f"fleet shortcut: {name}", make_agent, groups)
