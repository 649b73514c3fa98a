from pathlib import Path

import pytest

from arena.errors import BadInput
from arena.runs.plan import make_plan, parse_seeds
from arena.wire import MAX_SEED


@pytest.mark.parametrize(
    ("text", "seeds"),
    [("7", [7]), ("0-3", [0, 1, 2, 3]), ("5, 0-1", [0, 1, 5]), ("4,0-3", [0, 1, 2, 3, 4])],
)
def test_seeds(text, seeds):
    assert [seed for span in parse_seeds(text) for seed in span] == seeds


@pytest.mark.parametrize("text", ["", ",", "-1", "3-1", "1-", "1.5", "x", "1-2-3", str(MAX_SEED + 1), "9" * 5000])
def test_bad_seeds(text):
    with pytest.raises(BadInput, match="0-9"):
        parse_seeds(text)


@pytest.mark.parametrize(("tasks", "seeds"), [("T01", "5,5,5"), ("T01", "0-3,2-4"), ("T04+t01 T01+T04", "0")])
def test_a_case_that_is_asked_for_twice_is_refused(tasks, seeds):
    with pytest.raises(BadInput, match="is given twice"):
        make_plan([tasks], seeds)


def test_tasks_may_be_in_any_case_and_have_any_separator():
    plan = make_plan(["t02,T01 T03", "T04+t01"], "0")
    assert [reset.task_id for reset in plan] == ["T02", "T01", "T03", ["T01", "T04"]]


@pytest.mark.parametrize("names", [["T99"], [""], ["T01+"], ["T01+hunt-easy"], ["absent.yaml"]])
def test_bad_tasks(names):
    with pytest.raises(BadInput):
        make_plan(names, "0")


def test_two_scenarios_cannot_share_a_name():
    for payload in ("miner", "tunnel"):
        Path(payload).mkdir()
        Path(payload, "my.yaml").write_text(f"threats: [{{payload: {payload}}}]")
    with pytest.raises(BadInput, match="Rename one"):
        make_plan(["miner/my.yaml", "tunnel/my.yaml"], "0")


def test_a_plan_of_any_size_is_lazy():
    plan = make_plan(["T01", "T02"], f"0-{MAX_SEED}", blind=True)
    assert plan.size == 2**64
    first = next(iter(plan))
    assert (first.task_id, first.seed, first.mode) == ("T01", 0, "blind")
