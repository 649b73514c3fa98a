import pytest

from arena.errors import BadInput
from arena.runs.plan import make_plan, parse_seeds, parse_tasks
from arena.wire import MAX_SEED


@pytest.mark.parametrize(
    ("text", "seeds"),
    [("7", [7]), ("0-3", [0, 1, 2, 3]), ("5, 0-1", [0, 1, 5]), ("0-3,1,2-4,4", [0, 1, 2, 3, 4])],
)
def test_seeds(text, seeds):
    assert [seed for span in parse_seeds(text) for seed in span] == seeds


@pytest.mark.parametrize("text", ["", ",", "-1", "3-1", "1-", "1.5", "x", "1-2-3", str(MAX_SEED + 1), "9" * 5000])
def test_bad_seeds(text):
    with pytest.raises(BadInput, match="0-9"):
        parse_seeds(text)


def test_tasks_in_any_case_and_with_any_separator_appear_once():
    assert parse_tasks(["t02,T01", "T02 T03", "T04+t01", "T01+T04"]) == ["T02", "T01", "T03", ["T01", "T04"]]


@pytest.mark.parametrize("names", [["T99"], [""], ["T01+"]])
def test_bad_tasks(names):
    with pytest.raises(BadInput):
        parse_tasks(names)


def test_a_plan_of_any_size_is_lazy():
    plan = make_plan(["T01", "T02"], f"0-{MAX_SEED}", blind=True)
    assert plan.size == 2**64
    first = next(iter(plan))
    assert (first.task_id, first.seed, first.mode) == ("T01", 0, "blind")
