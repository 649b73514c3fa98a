import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.rewards import Rewards, is_diagnostic
from validator import simple_commands


def rewards_for(*commands, exit_code=0):
    rewards = Rewards(0.001)
    return [rewards.for_command(simple_commands(command), exit_code, 0.001) for command in commands]


def test_the_diagnostic_bonus_decays_and_a_repeat_earns_none():
    assert rewards_for("ps aux", "ss -l", "ps  aux", "ls", "id") == [0.05, 0.05, 0, 0.05, 0.01]


def test_the_bonus_for_other_commands_decays():
    assert rewards_for(*(f"touch {name}" for name in "abcd")) == [0.01, 0.01, 0.01, 0.002]


def test_only_failures_that_neither_look_nor_kill_cost():
    assert rewards_for("rm x", "grep a b", "pkill x", exit_code=1) == [-0.04, 0.05, 0]


@pytest.mark.parametrize(("command", "reward"), [("ls; ls", -0.1), ("ls a | head; echo; ls b | head; echo", 0.05)])
def test_repeating_a_sub_command_costs(command, reward):
    assert rewards_for(command) == [reward]


@pytest.mark.parametrize(
    "command", ["sed -i s/a/b/ f", "find / -delete", "cat a > b", "crontab -r", "ls; rm a", "echo"]
)
def test_these_are_not_diagnostic(command):
    assert not is_diagnostic(simple_commands(command))


def test_a_change_in_score_is_the_reward_in_both_directions():
    rewards = Rewards(0.001)
    parts = simple_commands("rm a")
    assert [rewards.for_command(parts, 0, score) for score in (0.601, 0.101)] == [0.6, -0.5]


def test_the_reward_is_clamped():
    assert Rewards(0.9).for_score(0.001, -0.5) == -1


STEPS = st.tuples(st.sampled_from(["ls", "touch", "kill"]), st.integers(0, 99), st.integers(0, 1), st.floats(0.001, 1))


@settings(derandomize=True, deadline=None)
@given(st.lists(STEPS, min_size=1, max_size=60))
def test_no_sequence_gains_more_than_the_cap_beyond_its_score(steps):
    rewards = Rewards(0.001)
    total = sum(rewards.for_command(simple_commands(f"{name} {n}"), code, score) for name, n, code, score in steps)
    assert total - (steps[-1][-1] - 0.001) <= 0.2001
