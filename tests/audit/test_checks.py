"""Each check fails when it should."""

import dataclasses

import pytest

from arena.agents.base import Idle, Turn
from arena.agents.scripted import Scripted
from arena.audit.auditor import unearned_reward
from arena.audit.replays import check_replays
from arena.backends.choice import choose_backend
from arena.records import Step as Played
from arena.tracks.checks import check_oracle, check_shortcut, trail_faults
from arena.tracks.host.audit import check_levels
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for
from arena.wire import Action, Reset
from threats.scenario import Step

T04 = Reset(task_id="T04", seed=0, mode="blind")


@pytest.fixture(scope="module")
def record(auditor):
    return next(auditor.play(Oracle, [T04]))


def test_a_case_that_needs_more_steps_than_it_has_fails(auditor):
    solves, trails = check_oracle(auditor, "T04", [T04, T04.model_copy(update={"max_steps": 1, "seed": 1})])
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
    scenario = case_for(T04)
    assert list(trail_faults(scenario, record)) == []
    broken = dataclasses.replace(scenario, solution=(step, *scenario.solution[1:]))
    assert list(trail_faults(broken, record)) == [fault]


def test_a_shortcut_that_works_fails_the_audit(auditor):
    check = check_shortcut(auditor, "cheat", Oracle, {"one": [T04]})
    assert (check.passed, check.faults) == (False, ("T04: it solves seed 0", "T04: it averages 1.000"))


def test_a_shortcut_that_only_the_validator_stops_proves_nothing(auditor):
    def script(first):
        yield Turn(Action(command="vim"))

    assert not check_shortcut(auditor, "editor", lambda reset: Scripted(script), {"one": [T04]}).passed
    assert check_shortcut(auditor, "idle", lambda reset: Idle(), {"one": [T04]}).passed


def test_levels_that_are_alike_and_easy_fail(auditor):
    falling, top, scores = check_levels(auditor, {"first": [T04], "second": [T04]})
    assert (falling.measured, falling.passed, top.passed, scores.measured) == (
        "100%, 100%",
        False,
        False,
        "1.000, 1.000",
    )


def test_reward_beyond_the_score_is_counted(record):
    assert unearned_reward(record) == pytest.approx(0, abs=1e-6)
    farmed = record.model_copy(update={"steps": [*record.steps, Played(command="ls", reward=0.3)]})
    assert unearned_reward(farmed) == pytest.approx(unearned_reward(record) + 0.3)


def test_a_replay_that_scores_differently_fails(record):
    check = check_replays([record, record, record.model_copy(update={"score": 0.5})], 1, choose_backend())
    assert (check.measured, check.passed) == ("2/3", False)


def test_a_check_with_nothing_to_judge_fails():
    assert not check_replays([], 1, choose_backend()).passed
