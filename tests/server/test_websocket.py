import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.client import ArenaClient
from arena.tracks.oracle import Oracle
from arena.wire import Action, Reset
from tests.server.support import FINISH, OWN_SCENARIO, ask, episodes, solve
from tests.waiting import eventually


@pytest.mark.parametrize("mode", ["coached", "blind"])
def test_the_stock_client_plays_to_a_solve(server, mode):
    client = server.client()
    fields = {"task_id": "T04", "seed": 3, "mode": mode}
    result = solve(fields, lambda fields: client.reset(**fields).observation, lambda a: client.step(a).observation)
    assert result.solved
    assert client.state()["done"]


def test_the_typed_client_speaks_the_wire_models(start_server):
    with ArenaClient(start_server(token="sesame").url, token="sesame").sync() as client:
        assert client.reset(task_id="T02", seed=1, max_steps=5).observation.briefing
        assert client.step(Action(command="echo hello")).observation.stdout == "hello\n"
        state = client.state()
        assert (state.step_count, state.steps_left, state.task_id) == (1, 4, "T02")
        last = client.step(Action(tool="finish"))
        assert last.done and last.observation.done
        assert last.reward == last.observation.reward
        assert last.observation.result.stop_reason == "finished"


def test_the_typed_client_plays_a_scenario_of_ones_own(server):
    reset = Reset(task_id="ours", seed=5, scenario=OWN_SCENARIO)
    oracle = Oracle(reset)
    with ArenaClient(server.url).sync() as client:
        observation = client.reset(**reset.model_dump()).observation
        assert [threat.label for threat in observation.threat_status] == ["our own miner"]
        while not observation.done:
            observation = client.step(oracle.act(observation).action).observation
        assert observation.result.solved
        assert client.state().task_id == "ours"


def test_the_typed_client_works_in_async_code(server):
    async def play():
        async with ArenaClient(server.url) as client:
            await client.reset()
            return await client.step(Action(command="whoami"))

    assert asyncio.run(play()).observation.stdout == "root\n"


def test_openenv_conventions_are_accepted(server):
    client = server.client()
    assert client.state()["episode_id"] is None
    client.reset(seed=None, episode_id="mine")
    client.step({"command": "true", "metadata": {}})
    assert client.state()["episode_id"] == "mine"


def test_a_second_reset_gives_a_fresh_box_in_the_same_slot(start_server):
    server = start_server(max_episodes=1)
    client = server.client()
    client.reset()
    client.step({"command": "touch /root/mark"})
    client.reset()
    assert client.step({"command": "ls /root/mark"}).observation["exit_code"] != 0
    assert episodes(server.http) == 1


def test_sixteen_episodes_cannot_see_each_other(server):
    clients = [server.client() for _ in range(16)]

    def leave_marks(number):
        clients[number].reset(task_id="T01", seed=0, mode="blind")
        command = (
            f"touch /tmp/mark{number}; sleep 98765{number} & "
            f"python3 -m http.server {41000 + number} >/dev/null 2>&1 & "
            f"until ss -ltn | grep -q :{41000 + number}; do sleep 0.2; done"
        )
        assert not clients[number].step({"command": command, "timeout_s": 50}).observation["timed_out"]

    def look_around(number):
        command = "ls /tmp/mark*; ps -eo args | grep '^sleep 98765'; ss -ltn | grep -oE ':410[0-9]{2}'"
        return clients[number].step({"command": command}).observation["stdout"].splitlines()

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(leave_marks, range(16)))
        assert episodes(server.http) == 16
        for number, seen in enumerate(pool.map(look_around, range(16))):
            assert seen == [f"/tmp/mark{number}", f"sleep 98765{number}", f":{41000 + number}"]


def test_a_step_after_a_dropped_socket_is_refused_and_a_reset_recovers(server):
    client = server.client()
    client.reset()
    client.disconnect()
    with pytest.raises(RuntimeError, match="reset first"):
        client.step({"command": "true"})
    client.reset()
    assert client.step(FINISH).done


def test_a_socket_cut_without_goodbye_frees_its_slot(server):
    socket = server.socket()
    ask(socket, {"type": "reset"})
    assert episodes(server.http) == 1
    socket.close_socket()
    eventually(lambda: episodes(server.http) == 0)


def test_a_long_command_outlives_the_keepalive_and_the_idle_limit(start_server):
    client = start_server(idle_limit_s=20).client(message_timeout_s=120)
    client.reset()
    assert client.step({"command": "sleep 55; echo awake", "timeout_s": 90}).observation["stdout"] == "awake\n"
    assert client.state()["step_count"] == 1
