"""Each mistake gets a clear error on both routes, and costs neither the connection nor the running episode."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from arena.server.failures import explain
from arena.server.messages import MAX_REQUEST_BYTES, MAX_VALUES
from arena.server.run import MAX_FRAME_BYTES
from arena.tracks.report import MAX_FINDINGS
from arena.wire import MAX_COMMAND_CHARS
from tests.server.support import FINISH, KEY, ask, episodes, reset, run

INCIDENT = {"threats": {"label": "a", "files": {"path": "/tmp/a", "text": "a"}}, "solution": {"fix": "rm /tmp/a"}}
# The kind of request, its JSON text, the HTTP status, and words of the message.
MISTAKES = [
    ("reset", '{"task_id": "T99"}', 422, "T01"),
    ("reset", '{"task_id": []}', 422, "task"),
    ("reset", '{"task_id": "T\\u0000"}', 422, "task"),
    ("reset", '{"seed": -1}', 422, "seed"),
    ("reset", '{"seed": "1"}', 422, "seed"),
    ("reset", '{"seed": 1e999}', 422, "seed"),
    ("reset", '{"mode": "easy"}', 422, "blind"),
    ("reset", '{"task": "T01"}', 422, "task_id"),
    ("reset", '{"episode_id": 7}', 422, "episode_id"),
    ("reset", '{"\\ud800": 1}', 400, "surrogate"),
    ("reset", "[]", 422, "JSON object"),
    ("reset", '{"scenario": "/etc/own.yaml"}', 422, "scenario"),
    ("reset", '{"scenario": {}}', 422, "threats"),
    ("reset", '{"scenario": {"threats": [{"payload": "minor"}]}}', 422, "Did you mean miner"),
    ("reset", json.dumps({"scenario": INCIDENT | {"packages": ["cowsay"]}}), 422, "not installed here"),
    ("reset", json.dumps({"scenario": {"threats": [{"footholds": ["x"] * 90_000}]}}), 422, f"{MAX_VALUES:,}"),
    ("reset", '{"scenario": {"threats": ' + "[" * 100 + "]" * 100 + "}}", 422, "threats.0"),
    ("reset", '{"scenario": {"threats": ' + "[" * 100_000 + "]" * 100_000 + "}}", 422, "too deep"),
    ("step", "{}", 422, "command"),
    ("step", '{"command": " "}', 422, "empty"),
    ("step", '{"command": 5}', 422, "command"),
    ("step", '{"command": "echo \\ud800"}', 400, "surrogate"),
    ("step", '{"command": "true", "timeout_s": 0}', 422, "timeout_s"),
    ("step", '{"command": "true", "timeout_s": NaN}', 400, "JSON"),
    ("step", '{"tool": "nothing"}', 422, "finish"),
    ("step", json.dumps({"command": "x" * (MAX_COMMAND_CHARS + 1)}), 422, str(MAX_COMMAND_CHARS)),
    ("step", json.dumps({"command": "x" * MAX_REQUEST_BYTES}), 413, f"{MAX_REQUEST_BYTES:,}"),
    ("step", "ps aux", 400, "JSON"),
    ("step", "null", 422, "JSON object"),
]


def step(socket, action):
    return ask(socket, {"type": "step", "data": action})["data"]


def test_mistakes_on_the_websocket(start_server):
    socket = start_server(max_episodes=1).socket()
    ask(socket, {"type": "reset"})
    step(socket, {"command": "mark=kept"})
    for kind, text, _, words in MISTAKES:
        answer = ask(socket, f'{{"type": "{kind}", "data": {text}}}')
        assert answer["type"] == "error", text[:80]
        assert words in answer["data"]["message"], text[:80]
    for frame in ("", "[]", "{}", '{"type": ["step"]}', b"\xff"):
        assert ask(socket, frame)["type"] == "error"
    assert ask(socket, {"type": "state"})["data"]["step_count"] == 1
    assert step(socket, {"command": "echo $mark"})["observation"]["stdout"] == "kept\n"


def test_mistakes_over_http(start_server):
    http = start_server(max_episodes=1).http
    reset(http)
    run(http, "mark=kept")
    for kind, text, status, words in MISTAKES:
        response = http.post(f"/{kind}", content=text)
        assert response.status_code == status, text[:80]
        assert words in response.json()["detail"], text[:80]
    assert episodes(http) == 1
    assert run(http, "echo $mark") == "kept\n"


def test_a_missing_or_wrong_query_field_is_named(http):
    for path, field in ((f"/benchmarks/document?key={KEY}", "name"), ("/web/episodes", "key")):
        response = http.get(path)
        assert (response.status_code, response.json()["detail"].partition(":")[0]) == (422, field)


def test_a_nul_is_named_and_the_episode_goes_on(http):
    reset(http)
    response = http.post("/step", json={"command": "echo a\0b"})
    assert response.status_code < 500
    assert "NUL" in response.text
    assert run(http, "echo fine") == "fine\n"


def test_output_that_is_not_text_arrives(server):
    client = server.client()
    client.reset()
    assert client.step({"command": r"printf 'a\xff\0'"}).observation["stdout"].startswith("a\ufffd")


def test_steps_before_the_start_and_after_the_end(server):
    socket, http = server.socket(), server.http
    assert "reset first" in step(socket, FINISH)["message"]
    assert "reset first" in http.post("/step", json=FINISH).json()["detail"]
    ask(socket, {"type": "reset"})
    reset(http)
    assert step(socket, FINISH)["done"]
    assert http.post("/step", json=FINISH).json()["done"]
    assert "has ended" in step(socket, FINISH)["message"]
    assert "has ended" in http.post("/step", json=FINISH).json()["detail"]
    assert ask(socket, {"type": "reset"})["type"] == "observation"


def test_the_longest_command_and_the_longest_report_fit(http):
    reset(http, task_id="hunt-easy")
    assert http.post("/step", content=json.dumps({"command": "#" + "😀" * (MAX_COMMAND_CHARS - 1)})).is_success
    report = {"verdict": "compromised", "findings": [f"/tmp/{number}" for number in range(MAX_FINDINGS)]}
    assert http.post("/step", json=FINISH | {"args": report}).json()["done"]


def test_a_body_of_unstated_length_is_limited_too(http):
    assert http.post("/step", content=(b" " * 65_536 for _ in range(20))).status_code == 413


def test_a_huge_frame_ends_only_its_own_connection(server):
    with pytest.raises(ConnectionClosed):
        ask(server.socket(), " " * (MAX_FRAME_BYTES + 1))
    assert ask(server.socket(), {"type": "state"})["type"] == "state"


def test_an_unexpected_error_goes_to_the_log_and_not_to_the_client(caplog):
    failure = explain(KeyError("/tmp/.implant"))
    assert failure.status == 500
    assert "implant" not in failure.message
    assert "implant" in caplog.text
