import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.cli.programs import call

HEAVY = ["torch", "transformers", "trl", "peft", "datasets", "inspect_ai", "ray", "sklearn", "scipy"]
WITHOUT = [
    sys.executable,
    "-c",
    f"import sys; sys.modules |= dict.fromkeys({HEAVY}); from arena.cli import main; main()",
]


def test_the_core_depends_on_no_extra_however_indirectly():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    core = map(Requirement, project["dependencies"])
    seen, waiting = set(), [(each.name, extra) for each in core for extra in ("", *each.extras)]
    while waiting:
        seen.add(wanted := waiting.pop())
        for needed in map(Requirement, requires(wanted[0]) or []):
            if needed.name == "gradio":  # The scripts leave it out.
                continue
            if not needed.marker or needed.marker.evaluate({"extra": wanted[1]}):
                waiting += {(canonicalize_name(needed.name), extra) for extra in ("", *needed.extras)} - seen
    names = {name for name, _ in seen}
    assert "starlette" in names
    assert not names & set(map(canonicalize_name, HEAVY))


def test_runs_are_played_and_exported_without_the_extras():
    call(WITHOUT, "run", "--agent", "oracle", "--task-ids", "triage-1", "--out", "run.jsonl")
    assert "data.jsonl: 3." in call(WITHOUT, "export", "run.jsonl", "--out", "data.jsonl").stdout


@pytest.mark.parametrize(
    "command", ["train sft data.jsonl --out out", "train grpo --out out", "run --agent hf --model x --suite triage"]
)
def test_a_command_that_needs_an_extra_says_how_to_get_it(command):
    assert "scripts/install train" in call(WITHOUT, *command.split(), status=1).stderr


def test_an_audit_that_needs_its_extra_says_so_before_it_plays():
    assert "scripts/install audit" in call(WITHOUT, "audit", status=1).stderr
