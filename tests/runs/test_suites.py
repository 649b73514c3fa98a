from collections import Counter
from itertools import islice

import pytest

from arena.runs.plan import suite_plan
from threats.splits import split_of
from threats.suites import SUITES


def cases(name):
    return {(reset.task_id, reset.seed) for reset in suite_plan(name)}


def test_a_version_names_one_list_of_episodes():
    """If this fails, raise the suite's version as well as changing the figures here."""
    found = {
        (suite.name, suite.version): (
            suite.max_steps,
            next(iter(suite.seeds.values())).start,
            list(suite.counts.values()),
        )
        for suite in SUITES.values()
    }
    assert found == {
        ("fleet", 1): (None, 1_000_000_000, [16] * 3),
        ("fleet-held-out", 1): (None, 2_000_000_000, [8] * 3),
        ("quick", 2): (45, 1_000_000_000, [2] * 5),
        ("standard", 2): (45, 1_000_000_000, [30] * 4 + [32] + [4] * 12),
        ("held-out", 2): (45, 2_000_000_000, [20] * 5),
        ("train", 2): (45, 0, [300] * 4 + [320] + [40] * 12),
        ("triage", 1): (None, 1_000_000_000, [50] * 4),
        ("soc", 2): (None, 1_000_000_000, [30] * 6),
        ("supply-chain", 2): (None, 1_000_000_000, [450]),
    }


@pytest.mark.parametrize("suite", SUITES.values(), ids=SUITES)
def test_a_suite_is_blind_and_keeps_to_its_split(suite):
    assert {(reset.mode, split_of(reset.seed)) for reset in suite_plan(suite.name)} == {("blind", suite.split)}
    assert len(cases(suite.name)) == suite.size


def test_quick_is_part_of_standard():
    assert cases("Quick") < cases("standard")


def test_half_a_run_has_the_mix_of_a_whole_one():
    half = Counter(reset.task_id for reset in islice(suite_plan("standard"), 100))
    assert {task: 2 * count for task, count in half.items()} == SUITES["standard"].counts
