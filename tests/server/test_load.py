"""Bursts wait their turn, and whoever goes silent or vanishes keeps nothing."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import ConnectionClosedOK

from arena import read_episodes
from arena.pool import Pool, local_pool
from arena.server import deadline
from tests.server.support import FINISH, ask, episodes, reset, run
from tests.waiting import eventually
from threats.suites import SUITES

TRIAGE = {"type": "reset", "data": {"task_id": "triage-1"}}
ENDLESS = {"command": "touch /root/begun; sleep 299", "timeout_s": 300}
HEAD = b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


def saved():
    return [record for file in Path("runs").glob("*.jsonl") for record in read_episodes(file)]


def raw(server):
    return socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=60)


@pytest.fixture
def held(monkeypatch):
    """Every start is real, and is listed in `begun`, but goes on only once `release` is set."""

    class Held:
        def __init__(self):
            self.begun, self.made, self.release = [], [], threading.Event()

    def reset_later(pool, reset):
        held.begun.append(reset)
        held.release.wait(60)
        held.made.append(episode := reset_now(pool, reset))
        return episode

    held, reset_now = Held(), Pool.reset
    monkeypatch.setattr(Pool, "reset", reset_later)
    yield held
    held.release.set()


def test_silent_and_half_sent_requests_are_dropped_and_slow_answers_are_not(monkeypatch, start_server, caplog):
    monkeypatch.setattr(deadline, "REQUEST_TIMEOUT_S", 1)
    server = start_server()
    websocket = server.socket()
    whole = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
    starts = [b"", b"POST /res", HEAD % (b"/reset", 9) + b"{", HEAD % (b"/mcp/play", 9) + b"{", whole + b"GET /"]
    with ExitStack() as stack:
        connections = [stack.enter_context(raw(server)) for _ in range(200)]
        for connection, start in zip(connections, starts * 40, strict=True):
            connection.sendall(start)
        assert run(server.http, "sleep 1.5; echo answered", reset(server.http)) == "answered\n"
        for connection in connections:
            with suppress(ConnectionResetError):
                while connection.recv(4096):
                    pass
    assert ask(websocket, {"type": "state"})["type"] == "state"
    assert "Traceback" not in caplog.text


def test_a_websocket_that_never_speaks_is_closed(start_server):
    with pytest.raises(ConnectionClosedOK):
        start_server(idle_limit_s=0.2).socket().recv(timeout=60)


def test_a_burst_of_resets_waits_its_turn_beside_a_running_episode(start_server, held):
    server = start_server(max_episodes=129)
    held.release.set()
    running = reset(server.http)
    held.release.clear()
    sockets = [server.socket() for _ in range(128)]
    for each in sockets:
        each.send(json.dumps(TRIAGE))
    eventually(lambda: episodes(server.http) == 129)
    assert run(server.http, "echo meanwhile", running) == "meanwhile\n"
    assert len(held.begun) <= 1 + local_pool().size
    held.release.set()
    assert {json.loads(each.recv(timeout=60))["type"] for each in sockets} == {"observation"}


@pytest.mark.parametrize("route", ["/ws", "/reset"])
def test_a_reset_whose_client_vanishes_leaves_no_episode_and_costs_no_case(server, held, route, monkeypatch):
    asked = {"suite": "triage", "agent": "a"}
    count = local_pool().size + 2
    monkeypatch.setitem(SUITES, "triage", replace(SUITES["triage"], counts={"triage-1": count}))
    clients = [server.socket() if route == "/ws" else raw(server) for _ in range(count)]
    for client in clients:
        if route == "/ws":
            client.send(json.dumps({"type": "reset", "data": asked}))
        else:
            client.sendall(HEAD % (b"/reset", len(body := json.dumps(asked).encode())) + body)
    eventually(lambda: episodes(server.http) == count and len(held.begun) == count - 2)
    for client in clients:
        client.close()
    eventually(lambda: episodes(server.http) == 0)
    held.release.set()
    eventually(lambda: [episode.closed for episode in held.made] == [True] * (count - 2))
    assert len(held.begun) == count - 2 and saved() == []
    # The suite has just as many cases, and all are still to be dealt.
    eventually(lambda: server.http.post("/reset", json=asked).is_success and len(held.made) == 2 * count - 2, 10)
    assert server.http.post("/reset", json=asked).status_code == 409


def test_a_page_that_is_reloaded_while_its_episode_starts_holds_no_slot(server, held):
    choice = json.dumps({"task_id": "triage-1", "seed": "", "mode": "", "clock": "steps"}).encode()
    page = raw(server)
    page.sendall(HEAD % (b"/web/episodes", len(choice)) + choice)
    eventually(lambda: held.begun)
    page.close()
    eventually(lambda: episodes(server.http) == 0)
    held.release.set()


def test_a_client_that_vanishes_during_a_command_frees_its_slot_and_its_box(server, held):
    held.release.set()
    websocket = server.socket()
    ask(websocket, {"type": "reset"})
    for message in ({"type": "step", "data": ENDLESS}, {"type": "state"}):
        websocket.send(json.dumps(message))
    [episode] = held.made
    eventually(lambda: episode.running)
    websocket.close_socket()
    eventually(lambda: episodes(server.http) == 0 and saved())
    assert [record.stop_reason for record in saved()] == ["abandoned"]


def test_a_client_that_hangs_up_after_sending_finish_keeps_its_score(server):
    websocket = server.socket()
    ask(websocket, {"type": "reset"})
    websocket.send(json.dumps({"type": "step", "data": FINISH}))
    websocket.close()
    eventually(saved)
    assert [record.stop_reason for record in saved()] == ["finished"]


def test_an_http_step_that_is_given_up_is_interrupted_and_its_episode_goes_on(server):
    episode_id = reset(server.http)
    with ThreadPoolExecutor() as threads, pytest.raises(httpx.ReadTimeout):
        threads.submit(server.http.post, "/step", json=ENDLESS | {"episode_id": episode_id}, timeout=0.5).result()
    assert run(server.http, "echo next", episode_id) == "next\n"
    server.http.post("/step", json=FINISH)
    assert [step.exit_code for step in saved()[0].steps] == [130, 0, 0]
