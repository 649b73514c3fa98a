"""No client can end, read or name another's episode, and a lone one still needs no id."""

import json
from urllib.error import HTTPError
from urllib.request import urlopen

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.server.support import FINISH, KEY, episodes

TASK = {"task_id": "triage-1"}  # It needs no box.


@pytest.fixture(params=["keeps cookies", "keeps nothing"])
def new_client(request, server):
    """Each is a function that posts, and gives the status and the answer."""

    def forgetful(path, fields=None):
        try:
            response = urlopen(f"{server.url}{path}", json.dumps(fields or {}).encode())
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, json.load(response)

    def with_cookies():
        http = server.another_http()
        return lambda path, fields=None: ((response := http.post(path, json=fields or {})).status_code, response.json())

    return with_cookies if request.param == "keeps cookies" else lambda: forgetful


def test_with_two_clients_a_request_with_no_id_is_refused(new_client, http):
    first, second = new_client(), new_client()
    ids = [client("/reset", TASK)[1]["episode_id"] for client in (first, second)]
    for client in (first, second):
        for path, fields in (("/step", FINISH), ("/state", {}), ("/grade", {})):
            status, answer = client(path, fields)
            assert status == 409 and "episode_id" in answer["detail"] and not any(each in str(answer) for each in ids)
    assert [first("/state", {"episode_id": each})[1]["step_count"] for each in ids] == [0, 0]


def test_an_episode_that_is_played_by_id_is_reached_only_by_id(new_client, http):
    owner, stranger = new_client(), new_client()
    target = {"episode_id": owner("/reset", TASK)[1]["episode_id"]}
    assert owner("/state", target)[1]["episode_id"] == target["episode_id"]
    assert [stranger(path, fields)[0] for path, fields in (("/step", FINISH), ("/state", {}))] == [404, 404]
    assert episodes(http) == 1


def test_a_lone_client_needs_no_id_even_if_it_leaves_episodes_unfinished(new_client):
    client = new_client()
    for _ in range(3):
        client("/reset")
        answers = [client("/step", {"command": "true"}), client("/state"), client("/grade")]
        assert [(status, answer["episode_id"]) for status, answer in answers] == [(200, None)] * 3
        assert answers[1][1]["step_count"] == 1


def test_a_newcomer_does_not_take_over_from_a_client_that_has_begun_without_ids(start_server):
    server = start_server(max_episodes=2)
    first, second, third = (server.another_http() for _ in range(3))
    first.post(
        "/reset",
    )
    first.post("/step", json={"command": "true"}).raise_for_status()
    second.post("/reset", json=TASK)
    assert first.post("/step", json=FINISH).status_code == 409
    assert third.post("/reset", json=TASK).status_code == 429
    assert episodes(server.http) == 2


def test_another_program_neither_reaches_nor_hinders_a_lone_client(server):
    other = {"User-Agent": "a health check"}
    server.http.post("/reset", json=TASK)
    assert httpx.get(f"{server.url}/state", headers=other, trust_env=False).status_code == 404
    httpx.post(f"{server.url}/reset", json=TASK, headers=other, trust_env=False)
    assert server.http.get("/state").is_success


def test_answers_and_transcripts_need_the_key_and_the_token_is_not_it(start_server):
    server = start_server(token="sesame")
    http, token = server.http, {"Authorization": "Bearer sesame"}
    http.headers.update(token)
    for key in ("", "sesame", "é", KEY[:-1]):
        for path in ("/dashboard", "/benchmarks", "/demo", "/benchmarks/document"):
            refusal = http.get(path, params={"name": "index", "key": key})
            assert refusal.status_code == 403 and "printed" in refusal.text
        assert http.post("/dashboard/reply", params={"key": key}, json={"id": "", "reply": "x"}).status_code == 403
        assert KEY not in http.get("/web", params={"key": key}).text and not http.cookies
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws{server.url.removeprefix('http')}/dashboard/feed", proxy=None, additional_headers=token)
    opened = http.get("/web", params={"seed": 7, "key": KEY}, follow_redirects=True)
    assert str(opened.url) == f"{server.url}/web?seed=7"
    assert http.get("/benchmarks/document?name=index").is_success and http.get("/demo").is_success
