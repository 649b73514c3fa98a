from pathlib import Path

from arena.runs.reader import read_episodes
from tests.cli.programs import ARENA, call

MINER = "threats: [{payload: miner, label: my own miner}]\n"


def test_a_run_notices_an_edited_scenario_and_replays_without_it():
    mine, run = Path("my cases, new/my.yaml"), Path("run.jsonl")
    mine.parent.mkdir()
    mine.write_text(MINER)
    args = ["run", "--agent", "oracle", "--task-ids", str(mine), "T01", "--seeds", "3", "--out", str(run)]
    call(ARENA, *args)
    assert {(record.task, record.solved) for record in read_episodes(run)} == {("my.yaml", True), ("T01", True)}

    mine.write_text(f"# Only a comment is new.\n{MINER}")
    assert "0 episodes to play" in call(ARENA, *args).stderr
    saved = run.read_bytes()
    mine.write_text(MINER.replace("payload: miner", "payload: tunnel"))
    assert "my.yaml has changed" in call(ARENA, *args, status=2).stderr
    assert run.read_bytes() == saved

    mine.unlink()
    assert "2 of 2 episodes confirmed" in call(ARENA, "replay", str(run)).stdout


def test_a_person_can_play_a_scenario():
    Path("My.YML").write_text(MINER)
    assert "my own miner (MEDIUM): active" in call(ARENA, "play", "My.YML").stdout
