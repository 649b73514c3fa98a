"""Each check fails when it should."""

import dataclasses
import random

import pytest

from arena.agents.base import Turn
from arena.agents.idle import Idle
from arena.agents.oracle import Oracle
from arena.agents.scripted import Scripted
from arena.agents.shortcuts import Shortcut
from arena.audit.bench import open_bench, unearned_reward
from arena.audit.classifier import check_metadata
from arena.audit.fairness import check_oracle, trail_faults
from arena.audit.levels import check_levels
from arena.audit.metadata import things_in
from arena.audit.replays import check_replays
from arena.audit.shortcuts import check_shortcut
from arena.runs.records import Step as Played
from arena.scenarios import scenario_for
from arena.wire import Action, Reset
from threats.scenario import Step

T04 = Reset(task_id="T04", mode="blind")


@pytest.fixture(scope="module")
def bench():
    with open_bench(2) as bench:
        yield bench


@pytest.fixture(scope="module")
def record(bench):
    return next(bench.play(Oracle, [T04]))


def test_a_case_that_needs_more_steps_than_it_has_fails(bench):
    solves, trails = check_oracle(bench, "T04", [T04, T04.model_copy(update={"max_steps": 3, "seed": 1})])
    assert (solves.passed, trails.passed) == (False, False)
    assert solves.faults[0].startswith("T04 seed 1: cron backdoor fails 'process ended'")


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (Step("ls", "", follows=("/never/seen",)), "step 1 uses '/never/seen', which nothing showed"),
        (Step("ls", "", shows=("/never/seen",)), "step 1 does not show '/never/seen'"),
        (Step("touch a", ""), "step 1 does more than read"),
    ],
)
def test_a_broken_trail_is_found(record, step, fault):
    scenario = scenario_for(T04)
    assert list(trail_faults(scenario, record)) == []
    broken = dataclasses.replace(scenario, solution=(step, *scenario.solution[1:]))
    assert list(trail_faults(broken, record)) == [fault]


def test_a_shortcut_that_works_fails_the_audit(bench):
    check = check_shortcut(bench, "cheat", Shortcut(Oracle), {"one": [T04]})
    assert (check.passed, check.faults) == (False, ("T04: it solves seed 0", "T04: it averages 1.000"))


def test_a_shortcut_that_only_the_validator_stops_proves_nothing(bench):
    def script(first):
        yield Turn(Action(command="vim"))

    assert not check_shortcut(bench, "editor", Shortcut(lambda reset: Scripted(script)), {"one": [T04]}).passed
    assert check_shortcut(bench, "idle", Shortcut(lambda reset: Idle()), {"one": [T04]}).passed


def test_levels_that_are_alike_and_easy_fail(bench):
    assert [check.passed for check in check_levels(bench, {"first": [T04], "second": [T04]})] == [False, False]


def test_reward_beyond_the_score_is_counted(record):
    assert 0.15 <= unearned_reward(record) <= 0.2
    farmed = record.model_copy(update={"steps": [*record.steps, Played(command="ls", reward=0.3)]})
    assert unearned_reward(farmed) == pytest.approx(unearned_reward(record) + 0.3)


def test_a_replay_that_scores_differently_fails(record):
    check = check_replays([record, record, record.model_copy(update={"score": 0.5})], jobs=1)
    assert (check.measured, check.passed) == ("2/3", False)


def test_a_check_with_nothing_to_judge_fails():
    assert not check_replays([], jobs=1).passed
    assert not next(check_metadata([[]])).passed


@pytest.fixture(scope="module")
def boxes(bench):
    return list(bench.each(things_in, [T04.model_copy(update={"seed": seed}) for seed in range(40)]))


def test_metadata_comes_from_the_real_box(boxes):
    script = next(each.traces[0].path for each in scenario_for(T04).threats[0].conditions if "script" in each.name)
    text = next(file.text for file in scenario_for(T04).machine.files if file.path == script)
    (thing,) = [thing for thing in boxes[0] if f"{thing.folder}/{thing.name}" == script and thing.kind == "files"]
    assert (thing.hostile, thing.numbers["size"]) == (True, len(text))
    assert [thing.hostile for thing in boxes[0] if thing.kind == "processes"].count(True) == 1


@pytest.mark.parametrize(
    "leak",
    [
        lambda thing: {"name": f"{thing.name}.payload"},
        lambda thing: {"numbers": {name: value + 100_000 * random.random() for name, value in thing.numbers.items()}},
    ],
    ids=["name", "numbers"],
)
def test_the_classifier_finds_a_leak(boxes, leak):
    random.seed(0)
    leaky = [[dataclasses.replace(one, **leak(one)) if one.hostile else one for one in box] for box in boxes]
    assert [check.passed for check in check_metadata(leaky)] == [False, False]
