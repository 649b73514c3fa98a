import pytest

from tests.server.support import ask, reset
from threats.splits import TEST_SEEDS, split_of


@pytest.mark.fresh_seeds
def test_each_route_keeps_to_the_split_even_with_a_box_of_another_waiting(server):
    http, socket = server.http, server.socket()
    asked = {"task_id": "triage-1", "mode": "coached"}

    def over_http(**fields):
        return http.get("/state", params={"episode_id": reset(http, **asked, **fields)}).json()["seed"]

    def waiting(*resets):
        return http.post("/ahead", json={"resets": resets}).json()["ready"]

    assert waiting(asked | {"split": "test"}) == 1
    ask(socket, {"type": "reset", "data": asked | {"split": "held-out"}})
    seeds = [ask(socket, {"type": "state"})["data"]["seed"], over_http(), over_http(split="train")]
    assert (list(map(split_of, seeds)), waiting()) == (["held-out", "train", "train"], 1)
    assert (split_of(over_http(split="test")), waiting()) == ("test", 0)
    for fields, advice in [({"seed": TEST_SEEDS[0]}, "is a test seed"), ({"suite": "quick"}, "leave out split")]:
        answer = http.post("/reset", json=fields | {"split": "train"})
        assert (answer.status_code, advice in answer.json()["detail"]) == (422, True)
