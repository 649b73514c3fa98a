"""`arena run --agent-command`, with small real programs as the agents."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from arena.errors import BadInput
from arena.gateway.command import AgentCommand
from arena.runs.reader import read_episodes
from arena.tracks.oracle import Oracle
from arena.wire import Observation, Reset
from tests.cli.programs import ARENA, call
from tests.waiting import eventually

BY_SHELL_AND_MCP = """
import asyncio, json, os, subprocess, sys
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

prompt, config, steps = sys.argv[1], json.load(open(sys.argv[2])), json.load(open(sys.argv[3]))
assert "box 'ps aux | grep cron'" in prompt and os.listdir() == []
seen = subprocess.run(["box", "-"], input="echo [$MY_KEY]; (exit 3)", text=True, capture_output=True)
assert (seen.stdout, seen.returncode) == ("[]\\n", 3) and "Steps left: 44" in seen.stderr
assert subprocess.run(["box", "--tool", "start_episode"]).returncode == 125

async def play():
    async with streamable_http_client(config["mcpServers"]["threat-arena"]["url"]) as streams:
        async with ClientSession(*streams[:2]) as session:
            await session.initialize()
            assert [tool.name for tool in (await session.list_tools()).tools] == ["run_command", "finish"]
            for step in steps:
                answer = await session.call_tool("run_command", {"command": step})
                assert "score" not in answer.model_dump_json() and not answer.meta

asyncio.run(play())
"""
# Its first episode takes a step and gives up, its second crashes, and its third finishes but never exits.
MOODY = """#!/bin/sh
grep -q 'incident responder' || exit 9
box true
echo >> "$1/count"
case $(wc -l < "$1/count") in
    1) setsid sleep 600 > /dev/null 2>&1 & echo $! > "$1/left"; sleep 1; echo "I give up" ;;
    2) echo "bad key $MY_KEY"; exit 7 ;;
    *) setsid sleep 600 & echo $$ $! > "$1/pids"; trap '' TERM; box --tool finish; wait ;;
esac
"""


def script(text):
    Path("agent.sh").write_text(text)
    Path("agent.sh").chmod(0o755)
    return f"./agent.sh {shlex.quote(str(Path.cwd()))}"


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_plays_by_shell_and_mcp_and_its_run_repeats_ranks_and_replays(monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-0123456789abcdef")
    oracle = Oracle(Reset(task_id="T01", seed=0))
    Path("steps.json").write_text(json.dumps(list(iter(lambda: oracle.act(Observation()).action.command, None))))
    Path("my_agent.py").write_text(BY_SHELL_AND_MCP)
    command = f"{shlex.quote(sys.executable)} my_agent.py {{prompt}} {{mcp_config}} steps.json"
    cases = ["--task-ids", "T01", "--seeds", "0", "--repeats", "2"]
    call(ARENA, "run", "--agent-command", command, *cases, "--jobs", "2", "--out", "mine.jsonl")
    records = list(read_episodes(Path("mine.jsonl")))
    assert [(each.solved, each.steps[0].exit_code) for each in records] == [(True, 3)] * 2
    call(ARENA, "replay", "mine.jsonl")
    assert "my_agent.py" in call(ARENA, "report", "mine.jsonl").stdout


def test_an_agent_that_has_acted_is_scored_and_nothing_outlives_its_episode(monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-0123456789abcdef")
    options = ["--agent-command", f"{script(MOODY)} --api-key sk-on-the-line", "--jobs", "1", "--out", "run.jsonl"]
    call(ARENA, "run", *options, "--task-ids", "T01", "--seeds", "0-2")
    gave_up, crashed, stayed = sorted(read_episodes(Path("run.jsonl")), key=lambda each: each.seed)
    assert gave_up.steps[-1].forced and gave_up.steps[-1].thought.endswith("I give up")
    assert "crashed, with exit status 7" in crashed.steps[-1].thought
    assert crashed.steps[-1].thought.endswith("bad key [key]") and "sk-on-the" not in Path("run.jsonl").read_text()
    assert (gave_up.score, crashed.score, stayed.score) == (0.001, 0.001, 0.001)
    assert all(map(has_ended, (Path("pids").read_text() + Path("left").read_text()).split()))


def test_an_agent_that_runs_out_of_time_is_scored():
    options = ["--agent-command", "sleep 600", "--agent-timeout", "0.1", "--out", "run.jsonl"]
    call(ARENA, "run", *options, "--task-ids", "triage-1", "--seeds", "0")
    [record] = read_episodes(Path("run.jsonl"))
    assert record.score is not None and record.steps[-1].thought == "The agent's 0.1 s ran out."


def test_an_agent_that_crashes_before_any_step_stops_the_run():
    options = ["--agent-command", script("#!/bin/sh\necho Log in first.; exit 1"), "--jobs", "1", "--out", "run.jsonl"]
    assert "Log in first." in call(ARENA, "run", *options, "--task-ids", "triage-1", status=1).stderr
    assert len(list(read_episodes(Path("run.jsonl")))) == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_it_ends_with_the_arena(ending):
    command = script('#!/bin/sh\nsleep 600 & echo $$ $! > "$1/new"; mv "$1/new" "$1/pids"; wait')
    with subprocess.Popen([*ARENA, "run", "--agent-command", command, "--task-ids", "triage-1", "--seeds", "0"]) as run:
        try:
            eventually(Path("pids").exists, 120)
        finally:
            run.send_signal(ending)
    eventually(lambda: all(map(has_ended, Path("pids").read_text().split())))


def test_the_prompt_stays_one_argument():
    prompt = "$(touch x) 'a' \"b\" {mcp_url} \\1\n"
    command = AgentCommand.parse("""env --ask={prompt} {prompt} '{"url": "{mcp_url}"}'""")
    assert command.filled({"prompt": prompt, "mcp_url": "U"})[1:] == [f"--ask={prompt}", prompt, '{"url": "U"}']


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("sh -c 'echo {prompt}'", "an argument of its own"),
        ("echo {prompt} | tee log", "No shell"),
        ("echo {Prompt}", "Choose from {prompt}"),
        ("KEY=1 echo", "begin with env"),
        ("echo 'a", "No closing quotation"),
        (" ", "empty"),
    ],
)
def test_a_bad_command_is_refused(line, said):
    with pytest.raises(BadInput, match=said):
        AgentCommand.parse(line)
