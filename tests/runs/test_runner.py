import gc
import weakref
from pathlib import Path
from threading import Barrier
from unittest.mock import Mock

import pytest

from arena.agents.base import Turn
from arena.agents.llm.errors import ProviderDown
from arena.runs.loop import Watcher
from arena.runs.plan import make_plan
from arena.runs.players import Player
from arena.runs.reader import read_episodes, read_header
from arena.runs.replay import replay_episode
from arena.runs.runner import open_run
from arena.tracks.oracle import Oracle
from arena.wire import FINISH

RUN = Path("run.jsonl")


class Quitter:
    """Finishes at once, after calling `first` with its reset."""

    def __init__(self, reset, first):
        self.reset, self.first = reset, first

    def act(self, observation):
        self.first(self.reset)
        return Turn(FINISH)


def quitter(first=lambda reset: None):
    return Player("quitter", lambda reset: Quitter(reset, first))


def run(player, seeds, tasks="T01", jobs=1, watcher=None):
    with open_run(make_plan([tasks], seeds), player, RUN) as opened:
        opened.play(watcher or Watcher(), jobs=jobs)
    return list(read_episodes(RUN))


def fail_on(seed, error):
    def first(reset):
        if reset.seed == seed:
            raise error

    return first


def test_a_saved_episode_can_be_played_again():
    records = run(Player("oracle", Oracle), "3", "T06,T01+T04", jobs=2)
    assert set(read_header(RUN).versions) == {"arena", "generators", "image"}
    assert len(records) == 2
    for record in records:
        pause = Mock()
        result = replay_episode(record, pause)
        assert (result.solved, result.score, result.breakdown) == (True, record.score, record.breakdown)
        assert pause.call_count == len(record.steps)


def test_jobs_play_at_the_same_time():
    everyone = Barrier(3, timeout=120)
    records = run(quitter(lambda reset: everyone.wait()), "0-2", jobs=3)
    assert sorted((record.seed, record.stop_reason) for record in records) == [(n, "finished") for n in range(3)]


def test_a_run_plays_only_what_is_missing():
    run(quitter(), "0,2")
    played = []
    assert len(run(quitter(played.append), "0-3", jobs=2)) == 4
    assert sorted(reset.seed for reset in played) == [1, 3]


def test_an_error_is_played_again_and_recorded_once():
    first = run(quitter(fail_on(0, KeyError("bug"))), "0-1")
    assert [record.score is None for record in first] == [True, False]
    assert first[0].error.startswith("KeyError: 'bug' (in first, test_runner.py:") and first[1].error is None
    assert [(record.seed, record.error) for record in run(quitter(), "0-1")] == [(1, None), (0, None)]


def test_a_dead_provider_stops_the_run():
    with pytest.raises(ProviderDown):
        run(quitter(fail_on(1, ProviderDown("gone"))), "0-9")
    assert [record.stop_reason for record in read_episodes(RUN)] == ["finished", "error"]


def test_saved_episodes_leave_memory():
    records, alive = [], []

    class Counter(Watcher):
        def episode_ended(self, record):
            records.append(weakref.ref(record))
            gc.collect()
            alive.append(sum(reference() is not None for reference in records))

    run(quitter(), "0-3", watcher=Counter())
    assert alive == [1] * 4
