"""The official client, over both transports."""

import asyncio
import json
import os
import subprocess
from contextlib import asynccontextmanager

import httpx
import mcp_types
import pytest
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from mcp_types.methods import validate_server_result

from arena.episode import Episode
from arena.tracks.oracle import Oracle
from arena.wire import Reset
from tests.cli.programs import ARENA, call
from tests.server.support import episodes
from tests.waiting import eventually

CURRENT = "2026-07-28"


@asynccontextmanager
async def connected(transport):
    async with transport as streams, ClientSession(*streams[:2]) as session:
        await session.initialize()
        yield session


def stdio(*options):
    return stdio_client(StdioServerParameters(command=ARENA[0], args=["mcp", *options], env=dict(os.environ)))


def over_http(server, query=""):
    return streamable_http_client(f"{server.url}/mcp/play{query}")


def text(answer):
    return answer.content[0].text


@pytest.mark.parametrize("transport", [pytest.param("stdio", marks=pytest.mark.slow), "http"])
def test_each_track_is_played_as_an_episode_is(transport, start_server):
    async def play():
        async with connected(stdio() if transport == "stdio" else over_http(start_server())) as session:
            names = [tool.name for tool in (await session.list_tools()).tools]
            assert len(set(names)) == len(names) == 31 and not {"reset", "step", "state", "close"} & set(names)
            assert "start_episode first" in text(await session.call_tool("run_command", {"command": "id"}))
            for task in ("hunt-easy", "soc-phishing", "supply-chain", "triage-2"):
                reset = Reset(task_id=task, seed=3, mode="blind")
                started = await session.call_tool("start_episode", {"task_id": task, "seed": 3, "mode": "blind"})
                wrong = await session.call_tool("teleport", {})
                assert wrong.isError and "Choose from: run_command, " in text(wrong)
                oracle = Oracle(reset)
                with Episode(reset) as twin:
                    assert twin.observation.briefing.strip() in text(started)
                    while not twin.observation.done:
                        action = oracle.act(twin.observation).action
                        arguments = action.args if action.tool else {"command": action.command}
                        answer = await session.call_tool(action.tool or "run_command", arguments)
                        assert answer.meta["reward"] == twin.step(action).reward
                        assert "reward" not in answer.structuredContent
                result = answer.structuredContent["result"] | {"breakdown": answer.meta["breakdown"]}
                assert result == twin.observation.result.model_dump(mode="json")
                assert "breakdown" not in f"{text(answer)} {answer.structuredContent}"
                assert answer.structuredContent["result"]["solved"]

    asyncio.run(play())


def test_the_case_file_and_inbox_are_resources_and_sessions_are_apart(server):
    async def play():
        async with connected(over_http(server)) as one, connected(over_http(server)) as other:
            await one.call_tool("start_episode", {"task_id": "supply-chain"})
            await asyncio.gather(*(other.call_tool("start_episode", {"task_id": "soc-apt"}) for _ in range(3)))
            notes, inbox = [each.uri for each in (await one.list_resources()).resources]
            await one.call_tool("append_case_note", {"note": "Mine."})
            assert (await one.read_resource(notes)).contents[0].text == "Mine.\n"
            assert len(list(map(json.loads, (await one.read_resource(inbox)).contents[0].text.splitlines()))) == 3
            with pytest.raises(McpError, match="only a running supply-chain"):
                await other.read_resource(notes)
            refused = await other.call_tool("run_command", {"command": "rm -rf /"})
            assert refused.structuredContent["security_violation"] and refused.meta["reward"] < 0
            assert (await one.call_tool("run_command", {"command": "true"})).structuredContent["steps_left"] == 28
            assert episodes(server.http) == 2

    asyncio.run(play())
    eventually(lambda: episodes(server.http) == 0)


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_chosen_episode_is_offered_once_and_keeps_its_limits(transport, start_server):
    async def play():
        options, query = "soc-apt --seed 77 --blind --max-steps 1", "?task_id=soc-apt&seed=77&mode=blind&max_steps=1"
        async with connected(
            stdio(*options.split()) if transport == "stdio" else over_http(start_server(), query)
        ) as session:
            assert (await session.list_tools()).tools[0].inputSchema["properties"] == {}
            assert "long DNS queries" in text(await session.call_tool("start_episode", {"task_id": "T01"}))
            assert "max_steps" in text(await session.call_tool("examine_alert", {}))
            assert "has ended" in text(await session.call_tool("examine_alert", {}))
            assert "one episode" in text(await session.call_tool("start_episode", {}))

    asyncio.run(play())


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_cancelled_call_is_interrupted_and_its_episode_goes_on(transport, start_server, caplog):
    async def play():
        async with connected(stdio() if transport == "stdio" else over_http(start_server())) as session:
            await session.list_tools()
            await session.call_tool("start_episode", {})
            cancellation = types.CancelledNotification(params={"requestId": session._request_id})
            endless = asyncio.create_task(session.call_tool("run_command", {"command": "sleep 299", "timeout_s": 300}))
            await asyncio.sleep(0.2)
            await session.send_ping()
            await session.send_notification(types.ClientNotification(cancellation))
            with pytest.raises(McpError, match="cancelled"):
                await endless
            answer = (await session.call_tool("run_command", {"command": "echo next"})).structuredContent
            assert (answer["stdout"], answer["steps_left"]) == ("next\n", 43)

    asyncio.run(asyncio.wait_for(play(), 120))
    assert "Traceback" not in caplog.text


def test_in_a_suite_a_wrong_tool_uses_up_the_only_try_and_sessions_end_quietly(server, caplog):
    async def play():
        async with connected(over_http(server, "?suite=triage")) as session:
            await session.call_tool("start_episode", {})
            assert (await session.call_tool("examine_alert", {})).structuredContent["done"]

    async def visit():
        async with connected(over_http(server)):
            pass

    async def together():
        await asyncio.gather(play(), *(visit() for _ in range(8)))

    asyncio.run(together())
    assert "Traceback" not in caplog.text


def test_another_tracks_documents_are_no_fault(server, monkeypatch):
    monkeypatch.setattr(Episode, "documents", lambda _: {"map": "north"})

    async def play():
        async with connected(over_http(server)) as session:
            await session.call_tool("start_episode", {"task_id": "triage-1"})
            with pytest.raises(McpError, match="only a running supply-chain"):
                await session.read_resource("case://notes")

    asyncio.run(play())


def test_the_route_is_behind_the_door(start_server):
    url = f"{start_server(token='a-long-enough-secret').url}/mcp/play"
    assert httpx.post(url, json={}, trust_env=False).status_code == 401
    assert httpx.post(url, json={}, headers={"Origin": "http://evil.example"}, trust_env=False).status_code == 403
    assert "Name one" in call(ARENA, "mcp", "--seed", "3", status=2).stderr


def ask(client, method, changed=None, path="/mcp/play", **params):
    """A request of the current specification. The official client for that cannot be installed beside OpenEnv."""
    version = (changed or {}).get("version", CURRENT)
    meta = {mcp_types.PROTOCOL_VERSION_META_KEY: version, mcp_types.CLIENT_CAPABILITIES_META_KEY: {}}
    name = params.get("name", params.get("uri", ""))
    headers = {"MCP-Protocol-Version": version, "Mcp-Method": method, "Mcp-Name": name}
    sent = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}
    answer = client.post(path, json=sent, headers=headers | (changed or {}))
    if answer.is_error:
        return answer.status_code, answer.json()["error"]["code"]
    validate_server_result(method, CURRENT, answer.json()["result"])
    return answer.json()["result"]


def test_the_current_specification_has_no_sessions_so_calls_name_their_episode(server):
    def use(client, name, **arguments):
        return ask(client, "tools/call", name=name, arguments=arguments)

    with (
        httpx.Client(base_url=server.url, trust_env=False, timeout=None) as one,
        httpx.Client(base_url=server.url, trust_env=False, timeout=None) as other,
    ):
        assert ask(one, "server/discover")["supportedVersions"] == [CURRENT]
        assert all("episode_id" in tool["inputSchema"]["properties"] for tool in ask(one, "tools/list")["tools"])
        started = [use(one, "start_episode", task_id=task) for task in ("supply-chain", "T01")]
        first, second = (each["structuredContent"]["episode_id"] for each in started)
        assert started[0]["_meta"]["reward"] is None
        assert use(other, "run_command", command="true")["isError"]
        use(other, "append_case_note", note="Mine.", episode_id=first)
        assert ask(other, "resources/read", uri=f"case://notes?episode_id={first}")["contents"][0]["text"] == "Mine.\n"
        # A program that was written for sessions sends no id, and has one episode at a time.
        assert use(one, "run_command", command="true")["structuredContent"]["steps_left"] == 44
        assert use(one, "start_episode", task_id="triage-1")["structuredContent"]["episode_id"] == second
        assert episodes(server.http) == 2

        assert ask(one, "tools/list", {"version": "2099-01-01"}) == (400, mcp_types.UNSUPPORTED_PROTOCOL_VERSION)
        assert ask(one, "tools/list", path="/mcp/play?seed=1") == (400, mcp_types.UNSUPPORTED_PROTOCOL_VERSION)
        assert ask(one, "tools/call", {"Mcp-Name": "finish"}, name="run_command") == (400, mcp_types.HEADER_MISMATCH)
        assert ask(one, "ping") == ask(one, "prompts/list") == (404, mcp_types.METHOD_NOT_FOUND)
        for episode_id in (first, second):
            use(one, "finish", episode_id=episode_id)


def test_a_bad_message_is_refused_and_the_next_is_answered(server):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    bad = ["{", "[]", '{"jsonrpc": "2.0", "id": null, "method": "ping"}', "[" * 5000, " " * 2**21 + ping]
    codes = [-32700, -32600, -32600, -32700, -32600]
    lines = subprocess.run([*ARENA, "mcp"], input="\r\n".join([*bad, "", ping]), text=True, capture_output=True).stdout
    *refusals, answer = map(json.loads, lines.splitlines())
    assert [each["error"]["code"] for each in refusals] == codes and answer["result"] == {}

    def post(body, **headers):
        return server.http.post("/mcp/play", content=body, headers={"Content-Type": "application/json", **headers})

    assert [post(body).json()["error"]["code"] for body in bad] == codes
    assert (post(ping).status_code, post(ping, **{"Mcp-Session-Id": "gone"}).status_code) == (400, 404)
