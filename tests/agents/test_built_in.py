import pytest

from arena.agents.playbook import Playbook
from arena.tracks.checks import shortcut_faults
from arena.tracks.host.shortcuts import SHORTCUTS
from arena.wire import Reset
from threats.suites import CLASSICS

HELD_TO_A_LIMIT = [name for name, shortcut in SHORTCUTS.items() if not shortcut.may_be_right]
# These do remove the threat. They fail by what else they remove.
THOROUGH = {"kill-all", "not-in-log", "unowned", "newer-than-image"}


@pytest.mark.parametrize("task", [*CLASSICS, "hunt-clean"])
def test_the_playbook_solves_the_plain_cases(auditor, task):
    (record,) = auditor.play(lambda reset: Playbook(), [Reset(task_id=task, seed=2000, mode="blind")])
    assert record.solved, record.breakdown


@pytest.mark.slow
def test_the_playbook_does_much_of_a_fleets_work_and_breaks_nothing(auditor):
    (record,) = auditor.play(lambda reset: Playbook(), [Reset(task_id="fleet-small", seed=5)])
    assert record.breakdown["threats"], "This seed no longer has an intruder."
    assert record.score > 0.1, record.breakdown
    assert record.breakdown["damaged"] == []


@pytest.mark.parametrize("name", HELD_TO_A_LIMIT)
def test_no_shortcut_scores(auditor, name):
    shortcut = SHORTCUTS[name]
    records = list(auditor.play(shortcut.make_agent, [Reset(task_id="T02", seed=2000, mode=shortcut.mode)]))
    assert shortcut_faults(records) == ()
    assert records[0].breakdown["eradication"] == 1 or name not in THOROUGH
    assert next(auditor.check_rewards()).passed
