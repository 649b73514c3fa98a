"""The server saves every episode that ends."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from arena import read_episodes
from arena.reports import read_results, summarise
from arena.runs.reader import read_header
from tests.cli.programs import ARENA, call
from tests.docs.blocks import blocks
from tests.docs.reader import aimed_at
from tests.server.process import served
from tests.server.support import FINISH, ask, episodes, reset, run
from tests.waiting import eventually

TRIAGE = {"tool": "submit_triage", "args": {"action": "monitor", "cited_log_id": "L1"}}


def saved(folder="runs"):
    return {read_header(file).agent: list(read_episodes(file)) for file in Path(folder).glob("*.jsonl")}


def only_summary():
    [file] = Path("runs").glob("*.jsonl")
    return summarise(read_results(file))


def step(http, episode_id, action=FINISH):
    return http.post("/step", json={"action": action, "episode_id": episode_id})


def test_each_route_saves_under_the_resets_agent(server):
    http, socket = server.http, server.socket()
    episode_id = reset(http, task_id="t02", seed=3, agent="../one")
    assert step(http, episode_id, {"tool": "fly"}).status_code == 422
    run(http, "echo hello", episode_id)
    step(http, episode_id)
    ask(socket, {"type": "reset", "data": {"task_id": "triage-1"}})
    ask(socket, {"type": "step", "data": TRIAGE})
    choice = {"task_id": "T01", "seed": "4", "mode": "blind", "clock": "steps"}
    key = http.post("/web/episodes", json=choice).json()["key"]
    http.post(f"/web/episodes/{key}/call", json={"tool": "finish", "after_steps": 0})
    runs = saved()
    assert {agent: [each.task for each in records] for agent, records in runs.items()} == {
        "../one": ["T02"],
        "WebSocket client": ["triage-1"],
        "a person, in the browser": ["T01"],
    }
    [record] = runs["../one"]
    assert (record.steps[0].stdout, len(record.steps[0].rejected), record.seed) == ("hello\n", 1, 3)
    for file in Path("runs").iterdir():
        assert "1 of 1 episodes confirmed" in call(ARENA, "replay", file).stdout


@pytest.mark.slow
def test_the_manuals_script_is_ranked_beside_playbook(server):
    [script] = blocks("docs/server.md#playing-a-suite", "python")
    assert "arena" not in script
    subprocess.run([sys.executable, "-I", "-S", "-c", aimed_at(server, script)], check=True)
    summary = only_summary()
    assert (summary.coverage, summary.warnings, summary.policy) == (1, [], "own agent")
    ranking = call(ARENA, "report").stdout.partition("Suite quick v2")[2].partition("Suite triage")[0]
    assert 0 < ranking.index("playbook") < ranking.index("my-script")


def test_a_report_says_what_was_abandoned_and_what_was_played_twice(http):
    def start(**fields):
        return reset(http, task_id="triage-1", agent="a", **fields)

    start(seed=0, episode_id=start(seed=0))  # The second takes the place of the first.
    early, late = start(seed=1), start(seed=1)
    step(http, late, TRIAGE)
    step(http, early, {"command": "ls"})
    summary = only_summary()
    assert (summary.abandoned, summary.repeated) == (["triage-1 seed 0"], ["triage-1 seed 1"])
    assert (summary.scored, summary.overall["well_formed"].mean, summary.overall["score"].mean) == (2, 0, 0.001)
    assert "abandoned" in str(summary.warnings) and "played again" in str(summary.warnings)


@pytest.mark.parametrize("fields", [{"seed": 10**9}, {"mode": "coached"}, {"task_id": "hunt-clean"}, {"max_steps": 99}])
def test_only_the_server_chooses_a_suites_case(http, fields):
    refusal = http.post("/reset", json={"suite": "quick", **fields})
    assert refusal.status_code == 422 and f"leave out {next(iter(fields))}" in refusal.json()["detail"]


def test_every_kind_of_bad_action_counts_in_a_suite_on_either_route(server):
    http, socket = server.http, server.socket()
    bad = [{"tool": "fly"}, {"command": " "}, {"cmd": "ls"}, "ls"]
    episode_id = reset(http, suite="quick")
    assert http.get("/state").json()["seed"] is None
    assert [step(http, episode_id, action).status_code for action in bad] == [422, 422, 422, 200]
    ask(socket, {"type": "reset", "data": {"suite": "quick"}})
    assert [ask(socket, {"type": "step", "data": action})["type"] for action in bad] == ["error"] * 3 + ["observation"]
    for [record] in saved().values():
        assert record.forfeited and [json.loads(each.reply) for each in record.steps[0].rejected] == bad
    assert step(http, reset(http, suite="triage"), {"cmd": "ls"}).json()["done"]


def test_an_agent_cannot_pass_for_one_of_ours(http):
    step(http, reset(http, task_id="triage-1", agent="oracle"), TRIAGE)
    assert only_summary().policy == "own agent"


def test_after_sigkill_every_ended_episode_is_in_its_file_and_the_suite_goes_on():
    heard = []

    def play(http):
        with suppress(httpx.TransportError):
            while (started := http.post("/reset", json={"suite": "triage", "agent": "a"})).is_success:
                heard.append(step(http, started.json()["episode_id"], TRIAGE).json()["observation"]["briefing"])

    with ThreadPoolExecutor(4) as threads, served("--out", "elsewhere") as (process, http):
        playing = [threads.submit(play, http) for _ in range(4)]
        eventually(lambda: len(heard) > 20)
        process.send_signal(signal.SIGKILL)
        assert [each.result() for each in playing] == [None] * 4
    assert set(heard) <= {record.briefing for record in saved("elsewhere")["a"]}
    [file] = Path("elsewhere").iterdir()
    file.write_bytes(file.read_bytes() + b'{"task_id": "tri')  # As if it had died while writing.
    with served("--out", "elsewhere") as (_, http):
        play(http)
    summary = summarise(read_results(file))
    assert (summary.scored, summary.warnings) == (200, [])


def test_a_server_that_stops_does_not_blame_the_agent():
    with served() as (process, http):
        reset(http, task_id="triage-1")
        with connect(str(http.base_url.copy_with(scheme="ws", path="/ws")), proxy=None) as socket:
            ask(socket, {"type": "reset", "data": {"task_id": "triage-1"}})
            process.terminate()
            process.wait(60)
    assert [record.error for records in saved().values() for record in records] == ["The server stopped."] * 2


def test_a_folder_that_cannot_be_written_costs_no_score(http, caplog):
    Path("runs").write_text("a file")
    assert step(http, reset(http, task_id="triage-1"), TRIAGE).json()["done"]
    assert "An episode was not saved" in caplog.text and episodes(http) == 0
