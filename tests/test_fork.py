import pytest

from arena import Action, Diverged, Episode, Reset
from arena.agents.base import Turn
from arena.curriculum.stats import read_stats
from arena.errors import BadInput
from arena.pool import Pool
from arena.runs.replay import replay_episode
from arena.tracks.oracle import Oracle
from tests.pool.test_pool import Processes, boxes
from tests.waiting import eventually


def test_a_branch_goes_its_own_way_from_the_same_state_and_both_replay(open_case):
    case = open_case("T04")
    case.run("cd /srv; note=kept; (sleep 90; echo later) &")  # It prints in the last minute before the fork.
    case.episode.step(Turn(Action(command=f"{case.kill}; date +%N"), thought="It calls out."))
    with case.episode.fork() as branch:
        assert branch.observation == case.episode.observation
        assert branch.transcript.steps == case.episode.transcript.steps
        # Forking has used no pid in either box.
        ask = Action(command="echo $PWD $note; sh -c 'echo $$'")
        shown = [each.step(ask).stdout for each in (branch, case.episode)]
        assert shown[0] == shown[1] and shown[0].startswith("later\n/srv kept")
        branch.step(Action(command=f"{case.kill}; rm {case.path('script')}"))
        assert branch.settle().score > case.finish().score
    with Episode(case.episode.reset) as unforked:
        assert [unforked.step(step.action).stdout for step in case.episode.transcript.steps[:3]][-1] == shown[1]
    assert replay_episode(branch.record()) == branch.observation.result


def test_an_episode_that_has_ended_is_forked_at_an_earlier_step(open_case):
    case = open_case("T02", "coached")
    before = case.run(case.kill)
    assert case.run(f"rm {case.path('script')}").done
    for step, advice in [(None, "has ended"), (2, "from 0 to 1"), (-1, "from 0 to 1"), ("1", "whole number")]:
        with pytest.raises(BadInput, match=advice):
            case.episode.fork(step)
    with case.episode.fork(1) as branch:
        assert branch.observation == before
        assert branch.settle().score == 0.4


@pytest.mark.parametrize(
    ("command", "differing"),
    [
        ("cd /tmp; head -c 16 /dev/urandom > salt", "the files"),
        ("mktemp > /dev/null", "the files"),
        ("find /usr/share /usr/lib -type f | shuf -n 1 | xargs -d '\\n' chown nobody", "the files"),
        ("salt=$SRANDOM$SRANDOM", "the shell variables"),
        ("sleep 9$SRANDOM &", "the processes"),
    ],
)
def test_a_random_effect_that_prints_nothing_is_noticed(open_case, command, differing):
    case = open_case("T01")
    assert case.run(command).stdout == ""
    with pytest.raises(Diverged, match=differing):
        case.episode.fork()
    assert case.run("echo on").stdout == "on\n"


def test_a_refused_fork_leaves_no_box_in_the_worker():
    workers = Processes()
    with Pool([workers]) as pool, pool.reset(Reset(mode="blind")) as episode:
        for command in ("head -c 16 /dev/urandom > /tmp/salt", "true"):
            episode.step(Action(command=command))
        with pytest.raises(Diverged, match="the files"):
            episode.fork(1)
        episode.transcript.steps[0].exit_code = 130  # As after Ctrl-C.
        with pytest.raises(Diverged, match="step 1 ended in another way"):
            episode.fork()
        eventually(lambda: boxes(workers[0]) == 1)


def test_the_realtime_clock_is_refused():
    with Episode(Reset(task_id="triage-1", clock="realtime")) as episode, pytest.raises(BadInput, match="step clock"):
        episode.fork()


def test_a_branch_tells_no_curriculum():
    with Episode(Reset(task_id="evolved", curriculum="mine", agent="me")) as episode, episode.fork() as branch:
        assert branch.state.key == episode.state.key
        branch.settle()
        episode.settle()
    assert [agent.episodes for agent in read_stats("mine").agents] == [1]


def test_self_play_is_forked_after_the_attackers_turn():
    with Episode(Reset(task_id="selfplay-triage")) as episode:
        episode.step(Action(tool="finish"))
        with episode.fork() as branch:
            assert branch.step(Oracle(branch.state.reset).act(branch.observation)).result.solved
            assert [step.role for step in branch.record().steps] == ["attacker", "defender"]
