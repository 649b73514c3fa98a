import pytest

from arena.server import directory
from arena.tracks.host.scenarios import scenario_for
from arena.wire import Reset
from tests.cases import TASKS
from tests.server.support import FINISH, OWN_SCENARIO, episodes, reset, run, solve


@pytest.mark.parametrize("task", [{"task_id": "T06"}, {"task_id": "ours", "scenario": OWN_SCENARIO}])
def test_an_episode_is_played_to_a_solve_and_keeps_its_grade(http, task):
    def step(action):
        return http.post("/step", json=action).json()["observation"]

    started = http.post("/reset", json=task | {"seed": 2}).json()
    episode_id = started["episode_id"]
    result = solve(task | {"seed": 2}, lambda _: started["observation"], step)
    assert result.solved
    assert episodes(http) == 0
    reset(http, episode_id=episode_id)
    expected = {"episode_id": episode_id, "done": True, "score": result.score, "result": result.model_dump()}
    for path in ("/grade", "/grader"):
        assert http.get(path, params={"episode_id": episode_id}).json() == expected
        assert http.post(path, json={"episode_id": episode_id}).json() == expected


def test_an_id_picks_the_episode(http):
    first, second = reset(http), reset(http)
    run(http, "name=first", first)
    run(http, "name=second", second)
    assert run(http, "echo $name", first) == "first\n"
    assert run(http, "echo $name", second) == "second\n"
    assert http.get("/state", params={"episode_id": first}).json()["step_count"] == 2


def test_every_form_of_a_step_works(http):
    episode_id = http.post("/reset").json()["episode_id"]
    reset(http)
    action = {"command": "echo hi"}
    for request in (
        {"json": {"action": action, "episode_id": episode_id, "timeout_s": 5, "request_id": "1"}},
        {"json": {**action, "episode_id": episode_id}},
        {"json": action, "params": {"episode_id": episode_id}},
        {"content": '{"command": "echo hi"}', "params": {"episode_id": episode_id}},
    ):
        reply = http.post("/step", **request).json()
        assert (reply["episode_id"], reply["observation"]["stdout"]) == (episode_id, "hi\n")


def test_the_caller_cannot_choose_an_id(http):
    episode_id = reset(http, episode_id="guessable")
    assert len(episode_id) >= 32
    assert http.get("/state", params={"episode_id": "guessable"}).status_code == 404


def test_a_reset_with_an_id_takes_that_episodes_place(start_server):
    http = start_server(max_episodes=1).http
    first = reset(http)
    assert reset(http, episode_id=first) != first
    assert "by a later reset" in http.get("/state", params={"episode_id": first}).json()["detail"]


def test_http_cannot_reach_a_websocket_episode(server):
    server.client().reset(episode_id="mine")
    assert server.http.get("/state").status_code == 404
    assert server.http.get("/state", params={"episode_id": "mine"}).status_code == 404


def test_only_so_many_ended_episodes_are_kept(http, monkeypatch):
    monkeypatch.setattr(directory, "KEPT_AFTER_THE_END", 1)
    ids = []
    for _ in range(3):
        ids.append(reset(http, task_id="triage-1"))
        http.post("/step", json=FINISH)
    assert [http.get("/grade", params={"episode_id": each}).status_code for each in ids] == [404, 200, 200]


def test_a_coached_episode_shows_its_score_so_far(http):
    reset(http)
    grade = http.get("/grade").json()
    assert grade["score"] < 0.01
    assert not grade["done"]


@pytest.mark.parametrize(
    "task", [{"task_id": "T09"}, {"task_id": "hunt-clean"}, {"task_id": "secret-name", "scenario": OWN_SCENARIO}]
)
def test_nothing_gives_a_running_blind_episode_away(server, task):
    fields = task | {"seed": 424242, "mode": "blind"}
    labels = [threat.label for threat in scenario_for(Reset(**fields)).threats]
    http, client = server.http, server.client()
    client.reset(**fields)
    started, stepped = http.post("/reset", json=fields), http.post("/step", json={"command": "true"})
    said = [started, stepped, http.post("/step", json={"tool": "nothing"})]
    said += [http.get(path) for path in ("/state", "/grade", "/grader", "/health")]
    for text in [response.text for response in said] + [str(client.state())]:
        assert [secret for secret in (task["task_id"], "424242", *labels) if secret in text] == []
    assert "reward" not in stepped.json()["observation"]
    grade = http.get("/grade").json()
    assert (grade["score"], grade["result"]) == (None, None)


def test_tasks_are_listed(http):
    assert [task["id"] for task in http.get("/tasks").json()] == list(TASKS)


@pytest.mark.parametrize("path", ["/docs", "/health"])
def test_pages_answer(http, path):
    assert http.get(path).status_code == 200
