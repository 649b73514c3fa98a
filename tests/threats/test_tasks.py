import pytest

from tests.cases import HOST_TASKS, TASKS
from threats.splits import HELD_OUT_SEEDS
from threats.suites import CLASSICS, HUNTS

LARGER_FLEETS = ("fleet-medium", "fleet-large")


@pytest.mark.parametrize(
    "task",
    [
        pytest.param(name, marks=[pytest.mark.slow] if name in LARGER_FLEETS else [])
        for name, task in TASKS.items()
        if task["track"] != "self-play"
    ],
)
def test_the_oracle_solves_it_by_its_trail(task, oracle_faults):
    """The conformance checks play each task blind."""
    assert oracle_faults(task_id=task, mode="coached", seed=1007) == []


@pytest.mark.parametrize("task", HUNTS)
@pytest.mark.slow
def test_and_on_a_held_out_seed(task, oracle_faults):
    assert oracle_faults(task_id=task, seed=HELD_OUT_SEEDS[100]) == []


def test_all_twelve_share_one_box(oracle_faults):
    assert oracle_faults(task_id=list(CLASSICS)) == []


@pytest.mark.parametrize("task", HOST_TASKS)
def test_an_untouched_box_scores_the_floor_and_breaks_nothing_by_itself(open_case, task):
    case = open_case(task, seed=1000)
    case.wait(3)
    result = case.finish(findings=[])
    assert (result.score, result.breakdown["damaged"]) == (0.001, [])
