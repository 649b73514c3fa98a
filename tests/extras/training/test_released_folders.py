"""The training folders that version 0.1.0 wrote."""

import shutil
from pathlib import Path

import pytest

from arena import read_episodes
from tests.extras.training.support import arena, largest_change, lines_of, summary_of, weights_of

USUAL = ["--steps", 2, "--save-every", 2, "--max-tokens", 8, "--preset", "cpu"]
COMMANDS = {
    "sft": ["data.jsonl", "--model", "base", "--check-episodes", 1, "--task-ids", "triage-1"],
    "grpo": ["--model", "sft", "--group-size", 2, "--task-ids", "triage-1", "triage-2"],
}


@pytest.mark.parametrize("method", COMMANDS)
def test_it_resumes_and_its_model_plays(method, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "release/files/training", tmp_path, dirs_exist_ok=True)
    folder = Path(method)
    weights, rollouts = weights_of(folder), lines_of(folder / "evidence/rollouts.jsonl")
    assert "Resuming from" in arena("train", method, *COMMANDS[method], *USUAL, "--out", method)
    assert (largest_change(weights, weights_of(folder)), summary_of(folder)["steps"]) == (0, 2)
    assert lines_of(folder / "evidence/rollouts.jsonl") == [each | {"shaping": 0} for each in rollouts]
    arena("run", "--agent", "hf", "--model", method, "--task-ids", "triage-1", "--max-tokens", 8, "--out", "run.jsonl")
    assert [record.completion_tokens > 0 for record in read_episodes("run.jsonl")] == [True] * 3
