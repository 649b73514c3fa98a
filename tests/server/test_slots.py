"""One capacity and one idle limit, across both routes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.server.slot import Slot
from tests.server.support import FINISH, episodes, reset, run
from tests.waiting import eventually


def test_a_full_server_refuses_on_both_routes_until_an_episode_ends(start_server):
    server = start_server(max_episodes=2)
    server.client().reset()
    episode_id = reset(server.http)
    run(server.http, "true", episode_id)
    waiting = server.client()
    with pytest.raises(RuntimeError, match=r"full.*CAPACITY_REACHED"):
        waiting.reset()
    refused = server.http.post("/reset")
    assert (refused.status_code, refused.json()["code"]) == (429, "CAPACITY_REACHED")
    server.http.post("/step", json=FINISH)
    waiting.reset()


def test_resets_that_race_do_not_overfill(start_server):
    http = start_server(max_episodes=3, claim_limit_s=600).http
    with ThreadPoolExecutor(10) as pool:
        statuses = pool.map(lambda _: http.post("/reset").status_code, range(10))
    assert sorted(statuses) == [200] * 3 + [429] * 7


def test_clients_that_connect_and_go_silent_take_no_slot(start_server):
    server = start_server(max_episodes=1)
    for _ in range(3):
        server.socket()
    assert server.client().reset().observation["briefing"]


def test_silent_clients_lose_their_episodes_and_are_told_why(start_server):
    server = start_server(idle_limit_s=1)
    client = server.client()
    client.reset()
    reset(server.http)
    eventually(lambda: episodes(server.http) == 0)
    with pytest.raises(RuntimeError, match="1 s of silence"):
        client.step(FINISH)
    assert "1 s of silence" in server.http.post("/step", json=FINISH).json()["detail"]
    assert client.reset().observation["briefing"]


def test_a_client_that_plays_without_ids_is_never_locked_out(start_server):
    http = start_server(max_episodes=2, claim_limit_s=600).http
    for _ in range(4):
        reset(http)
        run(http, "true")


def test_episodes_left_behind_by_such_a_client_give_way(start_server):
    server = start_server(max_episodes=2, claim_limit_s=600)
    for _ in range(2):
        reset(server.http)
        run(server.http, "mark=kept")
    server.client().reset()
    assert run(server.http, "echo $mark") == "kept\n"


def test_an_unused_episode_gives_way_but_a_claimed_one_does_not(start_server):
    http = start_server(max_episodes=2, claim_limit_s=0.2).http
    claimed = reset(http)
    http.get("/state", params={"episode_id": claimed})
    unused = reset(http)
    eventually(lambda: http.post("/reset").is_success)
    assert "make room" in http.get("/state", params={"episode_id": unused}).json()["detail"]
    assert run(http, "echo here", claimed) == "here\n"


def test_by_default_no_newcomer_takes_the_slot_of_a_slow_thinker(start_server, monkeypatch):
    server = start_server(max_episodes=1)
    reset(server.http, task_id="triage-1")
    monkeypatch.setattr(Slot, "idle_s", 599)
    assert server.another_http().post("/reset").status_code == 429


def test_a_bad_reset_evicts_nobody(start_server):
    http = start_server(max_episodes=1, claim_limit_s=0).http
    reset(http)
    assert http.post("/reset", json={"task_id": "T99"}).status_code == 422
    assert run(http, "echo here") == "here\n"
