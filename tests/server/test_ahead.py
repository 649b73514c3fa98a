import time
from dataclasses import replace

from arena.runs.plan import suite_plan
from tests.server.support import ask, episodes, reset, run
from tests.waiting import eventually
from threats.suites import SUITES


def ahead(http, *resets):
    return http.post("/ahead", json={"resets": list(resets)})


def ready(http):
    return ahead(http).json()["ready"]


def test_a_box_made_ahead_goes_to_one_equal_reset_on_either_route(server):
    http, wanted = server.http, {"task_id": "T02", "seed": 5, "mode": "blind"}
    assert ahead(http, wanted, wanted).json() == {"ready": 2}
    made_by = time.time()
    assert episodes(http) == 0

    def was_made_ahead(episode_id):
        """The box's clock records when it was ready, by the machine's."""
        return (
            float(
                run(
                    http,
                    "perl -e 'open F, q(/run/systemd/clock); read F, $_, 24; print((unpack q(q3))[2] / 1e9)'",
                    episode_id,
                )
            )
            < made_by
        )

    assert not was_made_ahead(reset(http, **wanted | {"seed": 6}))
    first = reset(http, **wanted)
    assert was_made_ahead(first)
    run(http, "touch /root/mine", first)
    socket = server.socket()
    assert ask(socket, {"type": "reset", "data": wanted})["data"]["observation"]["steps_left"] == 45
    assert ready(http) == 0
    assert ask(socket, {"type": "step", "data": {"command": "ls /root/mine"}})["data"]["observation"]["exit_code"]
    assert not was_made_ahead(reset(http, **wanted))


def test_what_cannot_be_made_ahead_is_refused_and_takes_no_room(start_server):
    http = start_server(max_episodes=2).http
    for resets, status, advice in [
        ([{}] * 3, 429, "room for 2"),
        ([{"clock": "realtime"}], 422, "step clock"),
        ([{"task_id": "T99"}] * 2, 422, "no task 'T99'"),
        ([{"seed": -1}], 422, "resets.0.seed"),
    ]:
        answer = ahead(http, *resets)
        assert (answer.status_code, advice in answer.json()["detail"]) == (status, True), answer.text
    assert ahead(http, {}, {}).json() == {"ready": 2}
    assert ahead(http, {}).status_code == 429


def test_boxes_made_ahead_do_not_tell_which_case_a_suite_has_dealt(http, monkeypatch):
    monkeypatch.setitem(SUITES, "triage", replace(SUITES["triage"], counts={"triage-1": 1}))
    [case] = suite_plan("triage")
    ahead(http, case.model_dump())
    reset(http, suite="triage")
    assert ready(http) == 1


def test_a_box_that_nobody_asks_for_is_closed(start_server):
    http = start_server(idle_limit_s=1).http
    assert ahead(http, {}).json() == {"ready": 1}
    eventually(lambda: ready(http) == 0)
