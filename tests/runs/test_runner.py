import gc
import json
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
from arena.tracks.registry import case_for
from arena.wire import FINISH, Reset
from tests.extras.training.support import arena
from tests.llm.provider import Raw, command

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
    found = [(record.seed, record.error, record.replays) for record in run(quitter(), "0-1")]
    assert found == [(1, None, []), (0, None, [first[0].error])]
    assert len(RUN.read_bytes().splitlines()) == 3


def test_no_crash_loses_an_earlier_error():
    [failed] = run(quitter(fail_on(0, KeyError("bug"))), "0", "triage-1")
    with pytest.raises(KeyboardInterrupt):  # Before the new attempt is saved.
        run(quitter(fail_on(0, KeyboardInterrupt())), "0", "triage-1")
    with pytest.raises(KeyboardInterrupt):  # After it.
        run(quitter(fail_on(1, KeyboardInterrupt())), "0-1", "triage-1")
    assert [record.replays for record in read_episodes(RUN)] == [[failed.error]]
    run(quitter(), "0-1", "triage-1")
    assert [json.loads(line)["replays"] for line in RUN.read_bytes().splitlines()[1:]] == [[failed.error], []]


def test_a_report_shows_that_a_solve_came_after_a_providers_error(provider):
    case = ["--task-ids", "T01", "--seeds", "0", "--out", RUN]
    provider.script = [command("true > /var/log/auth.log"), Raw(400, '{"error": {"message": "Broken."}}')]
    arena("run", "--agent", "llm", "--api-url", provider.url, "--model", "m", *case, status=1)
    solution = case_for(Reset(task_id="T01", seed=0)).solution
    provider.script = [*(command(step.command) for step in solution if step.fixes), '{"tool": "finish"}']
    assert "Replayed: 1." in arena("run", "--agent", "llm", "--api-url", provider.url, "--model", "m", *case)
    [record] = read_episodes(RUN)
    assert record.solved and "Broken." in record.replays[0]
    assert "Errors: 0. Refusals: 0. Forfeits: 0. Replayed: 1." in arena("report", RUN)


def test_a_report_on_a_run_that_stopped_early_says_so_and_names_its_seeds():
    run(quitter(), "0", "triage-1")
    with pytest.raises(KeyboardInterrupt):
        run(quitter(fail_on(2, KeyboardInterrupt())), "1-3", "triage-1")
    run(quitter(), "1", "triage-1")
    said = arena("report", RUN)
    assert "Episodes scored: 2, on train seeds. Coverage of the plan: 50.00%." in said
    assert "Only 2 of the 4 planned episodes are scored. To play the rest, run the same command" in said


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
