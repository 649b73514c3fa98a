import sys
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.cli.programs import call

HEAVY = ["torch", "transformers", "trl", "peft", "datasets", "inspect_ai", "ray"]
WITHOUT = [
    sys.executable,
    "-c",
    f"import sys; sys.modules |= dict.fromkeys({HEAVY}); from arena.cli import main; main()",
]


def test_the_core_depends_on_no_extra_however_indirectly():
    seen, waiting = set(), [("threat-arena", "")]
    while waiting:
        seen.add(wanted := waiting.pop())
        for needed in map(Requirement, requires(wanted[0]) or []):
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
