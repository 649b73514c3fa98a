import json
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from arena.curriculum.stats import read_stats, start_or_breed
from arena.episode import Episode
from arena.errors import BadInput
from arena.runs.reader import read_episodes
from arena.wire import Action, Reset
from tests.cases import TASKS
from tests.cli.programs import ARENA, call
from tests.server.support import FINISH, reset


def test_a_run_is_rated_once_and_replays_without_its_curriculum(curricula):
    assert "generation 0" in call(ARENA, "evolve", "Mine").stdout
    call(ARENA, "run", "--agent", "oracle", "--curriculum", "mine", "--seeds", "0-5", "--blind", "--out", "run.jsonl")
    records = list(read_episodes(Path("run.jsonl")))
    assert all(each.solved and each.genome == each.breakdown["case"]["genome"] for each in records)
    assert len({each.genome["kind"] == "hunt" for each in records}) == 2
    assert all(each.max_steps == TASKS.get(each.genome["kind"], TASKS["T01"])["max_steps"] for each in records)
    call(ARENA, "replay", "run.jsonl")
    call(ARENA, "report", "run.jsonl")
    [stats] = json.loads(call(ARENA, "evolve", "mine", "--json", "--plot", "mine.png").stdout)
    assert (stats["generation"], stats["results"], stats["agents"][0]["name"]) == (0, 6, "oracle")
    assert Path("mine.png").read_bytes().startswith(b"\x89PNG")
    assert [path.name for path in curricula.glob("*.sqlite")] == ["mine.sqlite"]


@pytest.mark.fresh_seeds
def test_only_a_finished_episode_of_the_curriculum_counts():
    start_or_breed("default", "soc")
    with Episode(Reset(task_id="evolved")) as left, Episode(Reset(task_id="Evolved", max_steps=3)) as played:
        assert left.reset.seed != played.reset.seed and played.observation.steps_left == 3
        case = played.step(Action(**FINISH)).result.breakdown["case"]
    for fields in ({}, {"curriculum": "default"}):
        with Episode(Reset.parse(case | fields)) as again:
            assert again.state.key == played.state.key
            again.step(Action(**FINISH))
    assert read_stats("default").results == 2
    hunt = {"kind": "hunt", "host": "web", "entrance": "stolen-key", "implants": [{"payload": "miner"}]}
    with pytest.raises(BadInput, match="not from the curriculum default"):
        Episode(Reset(task_id="evolved", curriculum="default", genome=hunt))


def test_the_routes_explain_mistakes_and_show_no_genome(http):
    assert http.get("/env/curricula").json() == []
    assert http.post("/env/evolve", json={"curriculum": "a", "track": "soc"}).json()["generation"] == 0
    assert http.post("/env/evolve", json={"curriculum": "a"}).json()["generation"] == 1
    started = http.post("/reset", json={"task_id": "evolved", "curriculum": "a", "mode": "blind"})
    shown = started.text + http.get("/state").text + http.get("/env/evolution-stats?curriculum=a").text
    assert "decoys" not in shown and "soc-" not in shown
    for answer, said in [
        (http.get("/env/evolution-stats?curriculum=b"), "Choose from: a"),
        (http.post("/env/evolve", json={"curriculum": "../b"}), "should match"),
        (http.post("/reset", json={"task_id": "T01", "curriculum": "a"}), "set task_id"),
        (
            http.post("/reset", json={"task_id": "evolved", "genome": {"kind": "soc-apt"}}),
            "reach: this field is missing",
        ),
    ]:
        assert answer.status_code == 422 and said in answer.json()["detail"]


@contextmanager
def killed_afterwards():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*ARENA, "serve", "--port", str(port)], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+\d", line)))
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            process.kill()


def test_a_killed_server_resumes_with_nothing_lost():
    def start(client, seed):
        return reset(client, task_id="evolved", seed=seed, agent="learner")

    with killed_afterwards() as client:
        client.post("/env/evolve", json={"track": "soc"})
        for seed in range(3):
            client.post("/step", json=FINISH | {"episode_id": start(client, seed)}).raise_for_status()
        before = client.post("/env/evolve").json()
        last = client.post("/step", json=FINISH | {"episode_id": start(client, 3)}).json()
    with killed_afterwards() as client:
        after = client.get("/env/evolution-stats").json()
        assert (after["results"], after["generations"]) == (4, before["generations"])
        assert after["agents"][0]["history"][:3] == before["agents"][0]["history"]
        again = client.post("/step", json=FINISH | {"episode_id": start(client, 3)}).json()
        assert again["observation"] == last["observation"]
