"""Suites, reports and replays, on run files that real boxes made."""

import json
import re
from pathlib import Path

import pytest

from tests.cli.programs import ARENA, call
from tests.docs.blocks import ROOT


@pytest.fixture
def played():
    return ROOT / "benchmarks/oracle-quick.jsonl"


def copy(played, edit, episodes=1):
    """The header and the first episodes, after `edit` has had its way with them."""
    lines = [json.loads(line) for line in played.read_bytes().splitlines()[: 1 + episodes]]
    edit(*lines)
    Path("copy.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return "copy.jsonl"


def test_suites_are_listed():
    assert {"name": "quick", "version": 2}.items() <= json.loads(call(ARENA, "suites", "--json").stdout)[0].items()
    assert "held-out" in call(ARENA, "suites").stdout


def test_report_on_a_suite(played):
    report = json.loads(call(ARENA, "report", str(played), "--json").stdout)
    assert (report["run"]["suite"]["name"], report["run"]["settings"]["mode"]) == ("quick", "blind")
    assert (report["coverage"], report["warnings"]) == (1, [])
    assert [report["overall"][name]["mean"] for name in ("solved", "false_alarms", "collateral")] == [1, 0, 0]
    assert list(report["by_level"]) == ["easy", "medium", "hard", "expert", "clean"]
    assert {group["removed"]["mean"] for group in report["by_technique"].values()} == {1}
    assert re.search(
        r"Solved % +10 +100.0 +4\d.\d to 100.0 +6\d.\d to 100.0", call(ARENA, "report", str(played)).stdout
    )


def test_two_runs_are_compared(played):
    seed = str(json.loads(played.read_bytes().splitlines()[1])["seed"])
    call(ARENA, "run", "--agent", "idle", "--blind", "--task-ids", "hunt-easy", "--seeds", seed, "--out", "idle.jsonl")
    printed = call(ARENA, "report", "idle.jsonl", str(played), "--full").stdout
    assert "Episodes in common: 1, on test seeds. Solved only by A: 0. Solved only by B: 1." in printed
    assert re.search(r"Solved % +1 +0.0 +100.0 +\+100.0", printed)


def test_text_in_a_run_file_stays_text(played):
    def edit(header, record):
        header["model"] = record["task_id"] = record["breakdown"]["threats"][0]["techniques"][0] = "[/b]\x1b[2J"

    for done in (call(ARENA, "report", copy(played, edit), "--full"), call(ARENA, "replay", "copy.jsonl", status=1)):
        assert "[/b]\\x1b[2J" in done.stdout
        assert "\x1b" not in done.stdout + done.stderr


def test_replay_confirms_true_scores_and_names_the_others(played):
    def edit(header, true, inflated, shortened, realtime, broken):
        header["versions"]["image"] = "another"
        inflated["score"] = 1
        shortened["steps"] = shortened["steps"][:1]
        realtime["clock"] = "realtime"
        broken["steps"][0]["command"] = ""

    done = call(ARENA, "replay", copy(played, edit, episodes=5), "--jobs", "2", status=1)
    expected = ["score is 1.0 in the file and 0.9999 now", "solved is True in the file", "realtime", "command is empty"]
    for line, words in zip(done.stdout.splitlines(), [*expected, "1 of 5 episodes confirmed"], strict=True):
        assert words in line
    assert "image version is another" in done.stderr


def test_replay_never_passes_without_proof(played):
    older = copy(played, lambda header, record: header["versions"].update(generators="0"))
    assert "generators version is 0" in call(ARENA, "replay", older, status=2).stderr
    assert "no episode" in call(ARENA, "replay", copy(played, lambda header: None, episodes=0), status=1).stderr
