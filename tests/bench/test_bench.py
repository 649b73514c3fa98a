"""That the benchmark measures and reports. No figure here is held against the clock."""

import json
import os
from dataclasses import fields, replace
from pathlib import Path

import pytest

from arena.bench.measures import Figures
from arena.bench.programme import hold_against_targets, run_benchmark
from arena.errors import BadInput
from arena.wire import Reset
from tests.box.support import needs_docker
from tests.cli.programs import ARENA, call

SMALL = ["bench", "--task-ids", "T01", "--episodes", "1", "--open", "2"]


def test_the_table_says_why_it_has_no_baseline(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{Path('no-engine.sock').resolve()}")
    printed = call(ARENA, *SMALL).stdout
    assert "reset made ahead, ms" in printed
    assert "MiB each, with 2 open" in printed
    assert "There is no baseline. Docker engine: none answers" in printed


@needs_docker
@pytest.mark.slow
def test_json_holds_the_baseline_of_the_same_run():
    found = json.loads(call(ARENA, *SMALL, "--json").stdout)
    [ours], docker = found["rows"], found["baseline"]
    assert (ours["backend"], docker["backend"]) == (os.environ["ARENA_BACKEND"], "docker")
    assert ours["figures"]["steps_per_episode"] == docker["figures"]["steps_per_episode"] > 1
    assert found["targets"][0]["value"] == docker["figures"]["reset_ms"] / ours["figures"]["reset_ms"]


def test_each_target_can_be_met_and_missed():
    good = Figures(70, 30, 6, 3, 10, 200, 9, 256, 15, 9, 0)
    bad = Figures(71, 31, 6.1, 3, 9.9, 200, 9, 255, 15.1, 9.2, 4)
    docker = replace(Figures(*[1] * len(fields(Figures))), reset_ms=560)
    assert [target.met for target in hold_against_targets(good, docker, {"arena tasks": 0.4})] == [True] * 9
    assert [target.met for target in hold_against_targets(bad, docker, {"arena tasks": 0.6})] == [False] * 9
    assert hold_against_targets(good, None, {})[0].met is None


def test_more_episodes_than_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr("arena.bench.programme.MIB_TO_SPARE_EACH", 2**30)
    with pytest.raises(BadInput, match="--open"):
        run_benchmark({"T01": [Reset()]}, 1, print)
