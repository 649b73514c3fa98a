"""The notebook, the manual's commands and the TRL example, on a tiny model."""

import os
import runpy
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from tests.docs.blocks import blocks
from tests.docs.cli import words_of
from tests.extras.training.support import arena, lines_of, summary_of

ROOT = Path(__file__).parents[3]
SCORING = "--task-ids triage-1 --seeds 0 --max-tokens 4"


@pytest.mark.slow
def test_the_notebook(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    notebook = nbformat.read(ROOT / "notebooks/train.ipynb", 4)
    [settings] = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    small = {"SFT": "--check-episodes 0", "GRPO": "--steps 1 --group-size 2 --max-tokens 4", "SCORING": SCORING}
    settings.source += f"\nglobals().update({small | {'MODEL': str(tiny), 'SEEDS': '0'}})"
    nbclient.execute(notebook, cwd=tmp_path)
    shown = "".join(output.get("text", "") for output in notebook.cells[-1].outputs)
    assert "models/grpo (model after SFT and GRPO)" in shown
    assert (tmp_path / "report.html").exists()
    assert "be hashed" not in nbformat.writes(notebook)


def test_the_manuals_commands(tiny, tmp_path):
    small = {
        "run": ["--max-tokens", 4],
        "sft": ["--steps", 1, "--batch", 2, "--check-episodes", 0, "--context-tokens", 16_000],
        "grpo": ["--steps", 1, "--group-size", 2, "--max-tokens", 4, "--context-tokens", 64_000],
    }
    lines = "\n".join(blocks("docs/training.md", "sh")).replace("\\\n", "").splitlines()
    commands = [words[1:] for line in lines if (words := words_of(line))[:1] == ["arena"]]
    commands = [words for words in commands if not any("models/responder" in word for word in words)]  # The recipe's.
    for words in commands:
        for option, value in {"--seeds": "0", "--suite": "triage-1"}.items():
            if option in words:
                words[words.index(option) + 1] = value
        words = [{"--suite": "--task-ids"}.get(word, tiny if "-Instruct" in word else word) for word in words]
        if words[0] == "train":
            words += small[words[1]] + ([] if "--model" in words else ["--model", tiny])
        arena(*words, *(small["run"] if "hf" in words else []))
    trained = [summary_of(folder) for folder in tmp_path.glob("models/*")]
    assert len(trained) == sum(words[0] == "train" for words in commands) > 2
    assert {(each["steps"], each["training"]["native_tools"]) for each in trained} == {(1, False), (1, True)}
    assert lines_of(tmp_path / "runs/grpo.jsonl")[0]["settings"]["policy"] == "sft+grpo"


def test_the_trl_example(tiny, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["trl_grpo.py", str(tiny)])
    runpy.run_path(str(ROOT / "examples/trl_grpo.py"))
    shown = capsys.readouterr().out
    assert (shown.count("task='T01'"), shown.count("task='soc-phishing'"), shown.count("score=0.001")) == (2, 2, 4)
