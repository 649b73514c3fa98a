from pathlib import Path

import httpx
import pytest

from arena import read_episodes
from arena.records import EpisodeRecord
from arena.runs.replay import replay_episode
from tests.server.support import FINISH, ask, episodes, reset, run
from tests.waiting import eventually


def fork(http, episode_id, **fields):
    return http.post("/fork", json={"episode_id": episode_id, **fields})


def test_a_branch_takes_a_slot_tells_nothing_new_and_is_saved(start_server):
    http = start_server(max_episodes=2).http
    original = reset(http, task_id="T02", mode="blind", agent="mine")
    seen = http.post("/step", json={"command": "echo one > /tmp/a; date +%N", "episode_id": original}).json()
    answer = fork(http, original).json()
    branch = answer["episode_id"]
    assert branch != original and answer == seen | {"episode_id": branch}
    assert http.get("/state", params={"episode_id": branch}).json()["seed"] is None
    assert fork(http, original).status_code == 429
    assert run(http, "cat /tmp/a; echo two > /tmp/a", branch) == run(http, "cat /tmp/a") == "one\n"
    for episode_id in (branch, original):
        http.post("/step", json=FINISH | {"episode_id": episode_id})
    [path] = Path("runs").glob("mine-*.jsonl")
    saved_branch, saved_original = map(EpisodeRecord.model_validate_json, path.read_text().splitlines()[1:])
    assert saved_branch.steps[0] == saved_original.steps[0]
    assert list(read_episodes(path)) == [saved_original]  # The branch ended first, but the original counts.
    assert replay_episode(saved_branch).score == saved_branch.score


def test_only_the_holder_of_an_id_forks_and_never_in_a_suite(server):
    http, socket = server.http, server.socket()
    mine = reset(http, task_id="triage-1")
    on_a_socket = ask(socket, {"type": "reset", "data": {"task_id": "triage-1"}})["data"]["episode_id"]
    for answer, status, advice in [
        (http.post("/fork"), 422, "episode_id"),
        (fork(http, on_a_socket), 404, "no episode has that"),
        (fork(http, mine, step=1), 422, "from 0 to 0"),
        (fork(http, reset(http, suite="triage")), 422, "a suite's episode cannot be forked"),
    ]:
        assert (answer.status_code, advice in answer.json()["detail"]) == (status, True), answer.text
    assert episodes(http) == 3


def test_a_fork_that_diverges_or_is_hung_up_on_frees_its_slot_and_saves_nothing(http):
    original = reset(http, mode="blind")
    run(http, "head -c 16 /dev/urandom > /tmp/salt; sleep 1", original)
    with pytest.raises(httpx.ReadTimeout):
        http.post("/fork", json={"episode_id": original}, timeout=0.8)
    answer = fork(http, original)
    assert answer.status_code == 409 and "the files" in answer.text and "/tmp" not in answer.text
    eventually(lambda: episodes(http) == 1)
    assert not list(Path("runs").glob("*.jsonl"))
