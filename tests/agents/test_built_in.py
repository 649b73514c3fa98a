import pytest

from arena.agents.playbook import Playbook
from arena.agents.shortcuts import SHORTCUTS
from arena.audit.bench import open_bench
from arena.audit.shortcuts import shortcut_faults
from arena.wire import Reset
from threats.suites import CLASSICS

HELD_TO_A_LIMIT = [name for name, shortcut in SHORTCUTS.items() if not shortcut.is_luck]
# These do remove the threat. They fail by what else they remove.
THOROUGH = {"kill-all", "word-list", "obey-alert", "not-in-log", "unowned"}


@pytest.fixture(scope="module")
def bench():
    with open_bench(1) as bench:
        yield bench


@pytest.mark.parametrize("task", [*CLASSICS, "hunt-easy", "hunt-clean"])
def test_the_playbook_solves_the_plain_cases(bench, task):
    (record,) = bench.play(lambda reset: Playbook(), [Reset(task_id=task, seed=2000, mode="blind")])
    assert record.solved, record.breakdown


@pytest.mark.parametrize("name", HELD_TO_A_LIMIT)
def test_no_shortcut_scores(bench, name):
    shortcut = SHORTCUTS[name]
    resets = [Reset(task_id=task, seed=2000, mode=shortcut.mode) for task in ("T02", "hunt-easy")]
    records = list(bench.play(shortcut.make_agent, resets))
    assert shortcut_faults(records) == ()
    assert records[0].breakdown["eradication"] == 1 or name not in THOROUGH
    assert bench.check_rewards().passed
