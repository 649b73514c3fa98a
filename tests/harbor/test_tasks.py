"""The written tasks, and their sidecar as a plain process. test_real_harbor.py has the containers."""

import json
import os
import socket
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import pytest

from arena.errors import BadInput
from arena.harbor.tasks import write_tasks
from arena.runs.plan import make_plan
from arena.runs.reader import read_episodes
from grader.grading import CEILING
from tests.cli.programs import ARENA, call
from tests.waiting import eventually


def test_the_solution_earns_full_reward_from_the_packed_source(tmp_path):
    call(ARENA, "harbor", "--task-ids", "T04", "--seeds", "1", "--out", "tasks")
    [task] = (tmp_path / "tasks").iterdir()
    with tarfile.open(task / "environment/sidecar/source.tar.gz") as source:
        source.extractall("src", filter="data")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    [collect] = tomllib.loads((task / "task.toml").read_text())["verifier"]["collect"]
    result, reset = tmp_path / "result", task / "environment/sidecar/reset.json"
    command = [sys.executable, "-m", "arena", "sidecar", reset, result, "127.0.0.1", port]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(tmp_path / "src")}) as sidecar:
        try:
            eventually((result / "ready").exists, 180)
            agent = {
                "PATH": f"{task}/environment:{os.environ['PATH']}",
                "ARENA_MCP_URL": f"http://127.0.0.1:{port}/mcp",
            }
            subprocess.run([task / "solution/solve.sh"], env=agent, check=True)
            subprocess.run(["sh", "-c", collect["command"].replace("/result", "result")], check=True, timeout=120)
        finally:
            sidecar.terminate()
    [record] = read_episodes(*result.glob("*.jsonl"))
    assert json.loads((result / "reward.json").read_text()) == {"reward": CEILING} == {"reward": record.score}


def test_nothing_that_a_blind_agent_can_read_names_its_task():
    write_tasks(make_plan(["hunt-clean", "hunt-easy"], "7654321"), Path("tasks"))
    tasks = list(Path("tasks").iterdir())
    assert len(tasks) == 2
    for task in tasks:
        shown = [(task / name).read_text() for name in ("instruction.md", "environment/Dockerfile", "environment/box")]
        shown += [task.name, tomllib.loads((task / "task.toml").read_text())["task"]["name"]]
        assert not [word for word in ("hunt-", "7654321") if word in " ".join(shown)]
        assert [line for line in shown[1].splitlines() if line.startswith(("COPY", "ADD"))] == [
            "COPY box /usr/local/bin/"
        ]


@pytest.mark.parametrize(
    ("task", "seeds", "out", "said"),
    [
        ("T01", "0", "mine", "already there"),
        ("evolved", "0", "new", "no fixed task"),
        ("T01", "0-999999", "new", "fewer"),
    ],
)
def test_a_refusal_writes_nothing(task, seeds, out, said):
    Path("mine").mkdir()
    Path("mine/notes").touch()
    with pytest.raises(BadInput, match=said):
        write_tasks(make_plan([task], seeds), Path(out))
    assert sorted(map(str, Path().rglob("*"))) == ["mine", "mine/notes"]
