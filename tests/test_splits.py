import pytest

from arena import Episode, Reset
from arena.errors import BadInput
from arena.tracks.registry import case_for, task_list
from arena.wire import RESERVED_SEEDS
from tests.cases import own
from threats.splits import HELD_OUT_SEEDS, TEST_SEEDS, split_of

SEEDS = {"train": 5, "test": TEST_SEEDS[-1], "held-out": HELD_OUT_SEEDS[0]}


@pytest.mark.fresh_seeds
@pytest.mark.parametrize("split", SEEDS)
def test_a_split_draws_seeds_of_its_own(split):
    assert RESERVED_SEEDS == {"test": TEST_SEEDS, "held-out": HELD_OUT_SEEDS}
    resets = [Reset(task_id=task["id"], split=split, seed=None) for task in task_list()]
    assert {split_of(reset.seed) for reset in resets} == {split}
    assert len({reset.seed for reset in resets}) > len(resets) / 2
    with Episode(asked := Reset(task_id="triage-1", split=split)) as episode:
        assert episode.record().seed == asked.seed


@pytest.mark.parametrize("split", SEEDS)
@pytest.mark.parametrize("other", SEEDS)
def test_a_seed_must_be_of_the_split(split, other):
    reset = Reset(split=split)
    if split == other:
        assert reset.updated(seed=SEEDS[other]).seed == SEEDS[other]
    else:
        with pytest.raises(BadInput, match=f"is a {other} seed, and split is {split}"):
            reset.updated(seed=SEEDS[other])
        with pytest.raises(BadInput, match=f"is a {other} seed"):  # Pydantic does not validate a copy.
            Episode(reset.model_copy(update={"seed": SEEDS[other]}))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        (own(payload="miner", footholds=["at-job"]), "T1053.002"),
        ({"scenario": {"fleet": {"intruders": [{"entrance": "leaked-key"}]}}}, "leaked-key"),
    ],
)
def test_train_refuses_a_scenario_that_uses_something_held_out(fields, named):
    assert case_for(Reset(**fields)).briefing
    with pytest.raises(BadInput, match=f"uses {named}, which is held out"):
        Episode(Reset(split="train", **fields))
