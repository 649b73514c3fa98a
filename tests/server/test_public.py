"""A server for strangers. Loopback stands in for the proxy, so X-Forwarded-For says who calls."""

import asyncio
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus

from arena.episode import Episode
from arena.errors import BadInput
from arena.server import Settings, throttle
from arena.server.mcp.protocol import MAX_UNDER_WAY, Connection, Message
from arena.server.public import SESSIONS_PER_HOUR, visitor_at
from arena.wire import MAX_COMMAND_CHARS, Action, Reset
from tests.server.support import FINISH, KEY, OWN_SCENARIO, ask, episodes, reset
from tests.waiting import eventually

ANN, BOB = "203.0.113.1", "203.0.113.2"
NO_BOX = {"task_id": "triage-1"}
CHOICE = {"seed": "", "mode": "", "clock": "steps"}
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


@pytest.fixture
def start(start_server):
    return lambda *capacity, **settings: start_server(
        *capacity, **{"public": True, "trusted_proxies": "127.0.0.1"} | settings
    )


def at(server, address):
    http = server.another_http()
    http.headers["X-Forwarded-For"] = address
    return http


def over_mcp(http):
    session = {"Mcp-Session-Id": http.post("/mcp/play", json=INITIALIZE).headers["Mcp-Session-Id"]}
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "start_episode", "arguments": NO_BOX}}
    return http.post("/mcp/play", json=call, headers=session).text


def test_a_visitor_has_two_episodes_by_whatever_route_and_the_server_has_its_total(start):
    server = start(3)
    ann, bob = at(server, ANN), at(server, BOB)
    first = reset(ann, **NO_BOX)
    assert "briefing" in over_mcp(ann)
    disguised = at(server, f"{BOB}, {ANN}")  # A proxy adds the true address last. It has no cookie either.
    for answer in (
        disguised.post("/reset", json=NO_BOX, headers={"User-Agent": "other"}).text,
        disguised.post("/web/episodes", json=CHOICE | NO_BOX).text,
        over_mcp(disguised),
        str(ask(server.socket(additional_headers={"X-Forwarded-For": ANN}), {"type": "reset", "data": NO_BOX})),
    ):
        assert "may play 2 at once" in answer
    reset(ann, episode_id=first, **NO_BOX)
    reset(bob, **NO_BOX)
    assert "the server is full" in bob.post("/reset", json=NO_BOX).text


def test_with_no_trusted_proxy_a_forwarding_header_means_nothing(start):
    server = start(trusted_proxies="", visitor_episodes=1)
    reset(at(server, ANN), **NO_BOX)
    assert at(server, BOB).post("/reset", json=NO_BOX).status_code == 429


def test_a_household_is_one_visitor():
    assert visitor_at("2001:db8:0:1::1") == visitor_at("2001:db8:0:ff::2") != visitor_at("2001:db8:0:100::1")
    assert visitor_at(f"::ffff:{ANN}") == visitor_at(ANN) != visitor_at(BOB)
    assert visitor_at("made up") == visitor_at("also made up")


@pytest.mark.parametrize("networks", ["*", "0.0.0.0/0", "proxy.test"])
def test_a_proxy_is_named_by_its_network(networks):
    with pytest.raises(BadInput, match=r"^ARENA_TRUSTED_PROXIES: [^_]*$"):
        Settings.from_environment(trusted_proxies=networks)


def test_new_episodes_have_a_rate(start):
    server = start(visitor_episodes_per_hour=2)
    ann = at(server, ANN)
    assert ann.post("/reset", json={"task_id": "a slip"}).status_code == 422
    latest = reset(ann, episode_id=reset(ann, **NO_BOX), **NO_BOX)
    refusal = ann.post("/reset", json=NO_BOX | {"episode_id": latest})
    assert refusal.status_code == 429 and 1500 < int(refusal.headers["Retry-After"]) <= 1800
    assert not ann.get("/state", params={"episode_id": latest}).json()["done"]
    reset(at(server, BOB), **NO_BOX)


def test_requests_connections_and_mcp_sessions_have_limits(start, monkeypatch):
    server = start()
    ann = at(server, ANN)
    for _ in range(SESSIONS_PER_HOUR):
        ann.post("/mcp/play", json=INITIALIZE).raise_for_status()
    assert any("limit on MCP sessions" in ann.post("/mcp/play", json=INITIALIZE).text for _ in range(20))
    for _ in range(throttle.OPEN_AT_ONCE):
        server.socket()
    with pytest.raises(InvalidStatus, match="429"):
        server.socket()
    assert ann.get("/tasks").is_success

    monkeypatch.setattr(throttle, "BURST", 2)
    monkeypatch.setattr(throttle, "BURST_SPAN_S", 3600)
    http = start().http
    assert [http.get(path).status_code for path in ["/tasks"] * 3 + ["/health"]] == [200, 200, 429, 200]


def test_a_stranger_reads_nothing_of_others_and_leaves_nothing_behind(start):
    server = start()
    ann, neighbour = at(server, ANN), at(server, ANN)
    own = reset(ann, **NO_BOX)
    for path in ("/state", "/grade", "/step"):
        assert "needs the episode_id" in neighbour.post(path).text
    for path in ("/dashboard", "/benchmarks", "/demo", "/benchmarks/document?name=index", "/env/curricula"):
        assert neighbour.get(path).status_code == 403
    for path in ("/env/evolve", "/ahead", "/fork"):
        assert ann.post(path, params={"episode_id": own}).status_code == 403
    for fields in (
        {"suite": "quick", "agent": "ann"},
        {"task_id": " Evolved"},
        {"task_id": "selfplay-triage", "curriculum": "mine"},
        {"task_id": "selfplay-hunt", "genome": {}},
        {"scenario": OWN_SCENARIO},
        {"max_steps": 1000},
    ):
        assert ann.post("/reset", json=fields).status_code == 403
    duel = reset(ann, task_id="selfplay-triage")
    for episode in (own, duel, duel):
        ann.post("/step", json=FINISH | {"episode_id": episode})
    assert episodes(ann) == 0
    assert not list(Path().iterdir())
    assert server.http.get("/env/curricula", params={"key": KEY}).json() == []


def test_an_episode_ends_in_time_however_busy_it_is(start):
    http = start(episode_limit_s=0.1).http
    own = reset(http, **NO_BOX)
    eventually(lambda: "limit of 0.1 s" in http.get("/state", params={"episode_id": own}).text)
    assert episodes(http) == 0


def test_a_debriefs_box_is_one_of_the_visitors_episodes(start):
    http = start(visitor_episodes=1).http
    key = http.post("/web/episodes", json=CHOICE | {"task_id": "T04"}).json()["key"]
    http.post(f"/web/episodes/{key}/call", json=FINISH | {"after_steps": 0}).raise_for_status()
    other = reset(http, **NO_BOX)
    assert http.get(f"/web/episodes/{key}/lesson").status_code == 429
    http.post("/step", json=FINISH | {"episode_id": other})
    assert http.get(f"/web/episodes/{key}/lesson").json()["steps"]
    assert episodes(http) == 0


def test_one_fleet_at_a_time(start):
    server = start()
    reset(at(server, ANN), task_id="fleet-small")
    assert "one fleet" in at(server, BOB).post("/reset", json={"task_id": "fleet-large"}).text


def test_a_session_has_only_so_many_calls_under_way():
    class Stalled:
        async def call(self, name, arguments):
            await asyncio.Event().wait()

    async def flood():
        connection, answers = Connection(Stalled()), []
        for number in range(MAX_UNDER_WAY + 1):
            answers.append(connection.take(Message("tools/call", {"name": "any"}, number)))
            await asyncio.sleep(0)
        return [answer.result()["error"]["message"] for answer in answers if answer.done()]

    assert asyncio.run(flood()) == [f"{MAX_UNDER_WAY} requests are under way; wait for their answers"]


def test_a_call_that_is_turned_down_is_not_kept_whole():
    with Episode(Reset()) as episode:
        with pytest.raises(BadInput):
            episode.step(Action(tool="absent", args={"text": "x" * 1_000_000}))
        assert [len(each.reply) for each in episode.transcript.rejected] == [MAX_COMMAND_CHARS]
