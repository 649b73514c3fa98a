import json
from pathlib import Path

import pytest

from arena.runs.reader import read_episodes, read_header
from arena.tracks.casework import audit as casework
from arena.tracks.oracle import Oracle
from arena.tracks.supply import check_wrong_verdicts
from arena.wire import Reset
from tests.casework.support import TASKS
from tests.cli.programs import ARENA, call


def test_a_run_of_every_track_is_saved_replayed_and_reported():
    call(ARENA, "run", "--task-ids", "T01", "soc-phishing", "supply-chain", "--seeds", "0-1", "--out", "run.jsonl")
    assert read_header(Path("run.jsonl")).settings["max_steps"] is None
    records = list(read_episodes(Path("run.jsonl")))
    assert {each.task: each.max_steps for each in records} == {"T01": 45, "soc-phishing": 20, "supply-chain": 30}
    assert {each.task for each in records if each.score > 0.3} == {"T01", "soc-phishing", "supply-chain"}
    call(ARENA, "replay", "run.jsonl")
    classes = json.loads(call(ARENA, "report", "run.jsonl", "--json").stdout)["classes"]
    called = [each.breakdown["classification"] for each in records if each.task == "supply-chain"]
    assert classes["supply-chain"]["confusion"] == {each["truth"]: {each["given"]: 1} for each in called}
    assert set(classes) == {"soc", "supply-chain"}
    assert "True class, and the one given" in call(ARENA, "report", "run.jsonl").stdout


@pytest.mark.slow
def test_the_classifier_beats_chance_and_plays_no_other_track():
    def accuracy(agent):
        call(ARENA, "run", "--agent", agent, "--task-ids", "supply-chain", "--seeds", "0-8", "--out", f"{agent}.jsonl")
        return json.loads(call(ARENA, "report", f"{agent}.jsonl", "--json").stdout)["overall"]["accuracy"]["mean"]

    assert accuracy("classifier") > 0.6 > accuracy("random")
    assert (
        "only triage and supply-chain tasks"
        in call(ARENA, "run", "--agent", "random", "--task-ids", "T01", status=2).stderr
    )


def test_the_audit_passes_these_tracks_and_would_fail_a_shortcut_that_scored(auditor, monkeypatch):
    checks = [check for task in TASKS for check in casework.check_solvable(auditor, task, [Reset(task_id=task)])]
    groups = {task: [Reset(task_id=task, seed=1)] for task in ("soc-apt", "supply-chain")}
    monkeypatch.setitem(casework.CASEWORK_SHORTCUTS, "cheat", Oracle)
    checks += casework.check_shortcuts(auditor, groups)
    checks.append(check_wrong_verdicts(auditor, groups["supply-chain"]))
    assert [check.name for check in checks if not check.passed] == ["casework shortcut: cheat"]
