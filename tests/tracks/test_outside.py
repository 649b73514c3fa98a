"""A track from another package, installed as the manual says."""

import asyncio
import json
import tomllib
from pathlib import Path

import pytest
from mcp.client.streamable_http import streamable_http_client
from openenv.core import GenericEnvClient

from arena import read_episodes
from tests.casework.test_mcp import connected
from tests.cli.programs import ARENA, call
from tests.docs.blocks import ROOT, blocks
from tests.server.process import served

SOURCE = (ROOT / "examples/leaked_key_track.py").read_text()
REMOVE = "grep -rl KEY /srv/www | tee /dev/stderr | xargs rm"


@pytest.fixture
def install(monkeypatch):
    def install(source=SOURCE):
        [project] = blocks("docs/extending.md#a-new-track", "toml")
        [(group, entries)] = tomllib.loads(project)["project"]["entry-points"].items()
        [(name, path)] = entries.items()
        Path("site/leaks-1.dist-info").mkdir(parents=True)
        Path("site/leaks-1.dist-info/METADATA").write_text("Name: leaks\nVersion: 1\n")
        Path("site/leaks-1.dist-info/entry_points.txt").write_text(f"[{group}]\n{name} = {path}\n")
        Path("site/leaked_key_track.py").write_text(source)
        monkeypatch.setenv("PYTHONPATH", str(Path("site").resolve()))

    return install


def test_it_plays_by_the_command_line_and_shows_in_a_report(install, monkeypatch):
    install()
    assert len(SOURCE.splitlines()) < 100
    assert "a private key in a public folder" in json.dumps(json.loads(call(ARENA, "tasks", "--json").stdout))
    call(ARENA, "run", "--agent", "oracle", "--task-ids", "leaked-key", "--seeds", "0-3", "--out", "run.jsonl")
    assert "4 of 4 episodes confirmed" in call(ARENA, "replay", "run.jsonl").stdout
    assert "Not solved. Score: 0.5000" in call(ARENA, "play", "leaked-key", typed=f"{REMOVE}\n").stdout
    assert all(check["passed"] for check in json.loads(call(ARENA, "audit", "--track", "leaks", "--json").stdout))
    monkeypatch.delenv("PYTHONPATH")  # A run file is read without the track.
    report = json.loads(call(ARENA, "report", "run.jsonl", "--json").stdout)
    assert (report["by_task"]["leaked-key"]["solved"]["mean"], list(report["by_level"])) == (1, ["easy"])
    call(ARENA, "export", "run.jsonl", "--native-tools", "--out", "data.jsonl")
    tools = json.loads(Path("data.jsonl").read_text().splitlines()[0])["tools"]
    assert [tool["function"]["name"] for tool in tools] == ["run_command", "report_leak", "finish"]


def test_it_plays_by_websocket_and_mcp(install):
    install()

    async def by_mcp(url):
        async with connected(streamable_http_client(f"{url}/mcp/play")) as session:
            assert "report_leak" in [tool.name for tool in (await session.list_tools()).tools]
            await session.call_tool("start_episode", {"task_id": "leaked-key", "agent": "by-mcp"})
            path = (await session.call_tool("run_command", {"command": REMOVE})).structuredContent["stderr"].strip()
            return (await session.call_tool("report_leak", {"path": path})).structuredContent["result"]

    with served() as (_, http), GenericEnvClient(str(http.base_url)).sync() as client:
        assert "leaked-key" in http.get("/web").text
        client.reset(task_id="leaked-key", agent="by-ws")
        path = client.step({"command": REMOVE}).observation["stderr"].strip()
        assert client.step({"tool": "report_leak", "args": {"path": path}}).observation["result"]["solved"]
        assert asyncio.run(by_mcp(http.base_url))["solved"]
    assert [[each.track for each in read_episodes(file)] for file in Path("runs").iterdir()] == [["leaks"]] * 2


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("Random(reset.seed)", "Random()", "a seed gives one case"),
        ('Step(f"rm {leaked}"),', "", "oracle solves"),
        ("solved=all(done)", "solved=True", "idle does not"),
        ("sum(done) / len(done)", "random.random()", "replays agree"),
        ("max_steps=10", "needs_box=False", "a case is as its track declares"),
    ],
)
def test_it_inherits_the_conformance_checks(install, old, new, failed):
    install(SOURCE.replace(old, new))
    checks = json.loads(call(ARENA, "audit", "--track", "leaks", "--json", "--jobs", "1", status=1).stdout)
    assert f"leaks: {failed}" in [check["name"] for check in checks if not check["passed"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"leaked-key"', '"t01"', "has the task t01, and so does another"),
        ("ReportLeak", "Escalate", "has the tool escalate, and so does another"),
        ("import random", "import nothing", "leaked_key_track:LeakedKey does not load"),
    ],
)
def test_a_track_that_cannot_be_used_is_named(install, old, new, message):
    install(SOURCE.replace(old, new))
    assert message in call(ARENA, "tasks", status=1).stderr
