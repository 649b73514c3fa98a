"""The real verifiers plays the example, against a stand-in for a model provider."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cases import generate
from tests.docs.blocks import ROOT
from tests.llm.provider import FINISH, Raw, command, provider  # noqa: F401


def reply(text):
    """verifiers always asks for a stream."""
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "fake", "choices": [choice]}
    return Raw(200, f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", {"Content-Type": "text/event-stream"})


@pytest.mark.slow
def test_verifiers_plays_an_episode_and_gets_its_score(provider, tmp_path):  # noqa: F811
    # Without uv, verifiers would fetch an installer and run it.
    assert shutil.which("vf-eval") and shutil.which("uv"), "pip install verifiers uv"
    [fix] = (step.command for step in generate("T01", 0).solution if step.fixes)
    provider.script = list(map(reply, ["Let me think.", command("id -un"), command(fix), FINISH]))
    client = ["--client.base-url", provider.url, "--client.api-key-var", "NO_SUCH_KEY"]
    done = subprocess.run(
        ["vf-eval", "verifiers_arena", "--no-push", "--no-rich", "-n", "1", "-m", "fake", *client],
        env=os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'examples'}", "UV_PYTHON_DOWNLOADS": "never"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    [played] = map(json.loads, next(Path("outputs").glob("*/traces.jsonl")).read_text().splitlines())
    assert [trace["rewards"]["score"]["score"] for trace in played["traces"]] == [0.9999], done.stderr
    assert "root\n[exit code 0]" in provider.prompt() and not any("tools" in each for each in provider.requests)
