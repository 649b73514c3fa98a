"""Tool calls from a harness with a loop of its own, as TRL makes them."""

import pytest

from arena.episode import Episode
from arena.runs.tool_play import ENDED
from arena.tools import offered_tools
from arena.training.environment import environment_with
from arena.training.rollout import Rollout
from arena.wire import Reset


@pytest.fixture
def environment():
    with Episode(Reset(task_id="T02")) as episode:
        environment = environment_with(offered_tools(episode.observation))(lambda case: episode, 3)
        environment.reset("")
        yield environment


@pytest.mark.parametrize("ours", ["action_of_call", "render"])
def test_an_exception_of_ours_is_an_error_that_the_model_never_sees(environment, monkeypatch, ours):
    def broken(*args, **fields):
        raise KeyError("the answer")

    monkeypatch.setattr(f"arena.runs.tool_play.{ours}", broken)
    assert environment.run_command(command="id") == f"{ENDED} 0 0 0"
    assert environment.episode.settle().stop_reason == "error"
    record = environment.episode.record()
    assert Rollout.of(record, 0).score is None and "KeyError" in record.error


def test_no_arguments_of_the_models_make_an_error(environment):
    deep = []
    for _ in range(400):
        deep = [deep]
    for value in (deep, "\ud800", float("nan")):
        assert environment.finish(odd=value).startswith("Nothing was run")
    environment.finish()
    assert environment.episode.record().model_dump_json() and environment.episode.settle().score is not None
