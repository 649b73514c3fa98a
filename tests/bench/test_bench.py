"""That the benchmark measures and reports. No figure here is held against the clock."""

import json
import re
import sys
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena.backends.choice import choose_backend
from arena.bench.baselines import figures_of
from arena.bench.measures import Figures, bare_ps_s, measure
from arena.bench.programme import Benchmark, Row, hold_against_targets
from arena.bench.served import serve
from arena.cli.bench import _print
from arena.wire import Reset
from tests.cli.programs import ARENA, call

SMALL = ["bench", "--task-ids", "T01", "--episodes", "1", "--open", "2"]
GOOD = Figures(80, 30, 6, 4, 8, 200, 9, 1000, 8, 7.2, 0)


@pytest.mark.slow
def test_another_installation_is_the_baseline_of_the_same_run():
    found = json.loads(call(ARENA, *SMALL, "--against", *ARENA, "--json").stdout)
    ours, theirs = found["rows"][0]["figures"], found["baseline"]
    assert ours["steps_per_episode"] == theirs["steps_per_episode"] > 1
    assert ours["open_episodes"] == theirs["open_episodes"] == 2
    assert found["targets"][3]["value"] == ours["episodes_per_s"] / theirs["episodes_per_s"]


def test_the_other_installation_does_not_import_from_our_working_folder(tmp_path, monkeypatch):
    for name, figures in {"ours": replace(GOOD, open_episodes=1), "theirs": GOOD}.items():
        (tmp_path / name).mkdir()
        printed = json.dumps({"rows": [{"figures": asdict(figures)}]})
        (tmp_path / name / "release.py").write_text(f"print({printed!r})")
    program = tmp_path / "theirs" / "arena"
    program.write_text(f"#!/bin/sh\nPYTHONPATH={program.parent} exec {sys.executable} -m release")
    program.chmod(0o755)
    monkeypatch.chdir(tmp_path / "ours")
    assert figures_of(Path("../theirs/arena"), [Reset(task_id="T01")], 2, "namespace") == GOOD


def test_a_program_that_is_no_arena_is_refused():
    assert "--against" in call(ARENA, *SMALL, "--against", "/bin/true", status=2).stderr


def test_the_table_says_how_to_get_its_baselines(capsys):
    _print(Benchmark("A machine", [Row("namespace", "T01", 1, GOOD)], None, None, {}, []))
    printed = capsys.readouterr().out
    assert re.search(r"reset made ahead, ms +30", printed)
    assert "install bubblewrap" in printed
    assert "--against" in printed


def test_each_target_can_be_met_and_missed():
    bad, baseline = Figures(81, 31, 6.1, 4, 7.9, 200, 9, 999, 8.1, 7.4, 4), replace(GOOD, episodes_per_s=2)
    assert [target.met for target in hold_against_targets(GOOD, baseline, 10, {"arena tasks": 0.4})] == [True] * 9
    assert [target.met for target in hold_against_targets(bad, baseline, 10, {"arena tasks": 0.6})] == [False] * 9
    assert [target.met for target in hold_against_targets(GOOD, None, None, {})].count(None) == 2


def test_a_fleets_remarks_do_not_hide_the_commands_time():
    client = SimpleNamespace(step=lambda action: {"stderr": "10.25 10.75\n[It is now 09:01.]\n"})
    assert bare_ps_s(client) == 0.5


def test_no_more_episodes_are_opened_than_memory_holds(monkeypatch):
    monkeypatch.setattr("arena.bench.measures.SPARE_MEMORY_BYTES", 2**60)
    monkeypatch.setattr("arena.bench.measures.QUIET_S", 0.01)
    with serve(choose_backend().name, 8) as server:
        assert measure(server, [Reset(task_id="T01", seed=0)], 3).open_episodes == 1
