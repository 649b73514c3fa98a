"""What `/dashboard` is told, read as its script reads it."""

import json
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from arena.live import board, entry
from tests.server.support import FINISH, KEY, reset, run


class Feed:
    def __init__(self, socket):
        self.socket, self.heard, self.rows, self.detail, self.state = socket, "", {}, {}, {}

    def until(self, condition):
        while not condition():
            self.heard += (text := self.socket.recv(timeout=60))
            self.state |= (news := json.loads(text))
            self.rows |= {row["number"]: row for row in news.get("rows", [])}
            self.detail |= news.get("detail", {})

    def row(self, number, **wanted):
        self.until(lambda: number in self.rows and wanted.items() <= self.rows[number].items())
        return self.rows[number]


@pytest.fixture
def open_feed(server):
    with ExitStack() as stack:
        url = f"ws{server.url.removeprefix('http')}/dashboard/feed?key={KEY}"
        yield lambda **options: Feed(stack.enter_context(connect(url, proxy=None, **options)))


def test_nothing_is_given_away_about_a_running_blind_episode(http, open_feed):
    feed = open_feed()
    episode_id = reset(http, task_id="hunt-clean", seed=987654321, mode="blind")
    feed.socket.send("1")
    run(http, "id")
    feed.until(lambda: "steps" in feed.detail)
    row = feed.row(1, step=1)
    assert not {"task", "seed", "score", "rewards", "threats", "result"} & set(row)
    assert (feed.detail["steps"][0]["reward"], "processes" in feed.detail) == (None, False)
    assert not [secret for secret in (episode_id, "hunt-clean", "987654321") if secret in feed.heard]
    http.post("/step", json=FINISH)
    assert feed.row(1, ended=True)["task"] == "hunt-clean"
    feed.until(lambda: feed.detail["steps"][0]["reward"])
    assert episode_id not in feed.heard


def test_a_twin_keeps_the_secret_until_the_blind_episode_ends(http, open_feed):
    blind = reset(http, task_id="T06", seed=4, mode="blind")
    twin = reset(http, task_id="t06", seed=4)
    for action in ({"command": "echo the answer"}, FINISH):
        http.post("/step", json=action | {"episode_id": twin})
    reset(http, task_id="T06", seed=5)
    feed = open_feed()
    assert [feed.row(number)["masked"] for number in (1, 2, 3)] == [True, True, False]
    feed.socket.send("2")
    feed.until(lambda: feed.detail)
    assert ("steps" in feed.detail, feed.rows[2]["last_command"]) == (False, "")
    http.post("/step", json=FINISH | {"episode_id": blind})
    assert feed.row(2, masked=False)["seed"] == "4"
    feed.until(lambda: "the answer" in feed.heard)


def test_a_blind_visitor_gets_no_answers_before_the_end(http):
    choice = {"task_id": "T06", "seed": "3", "mode": "blind", "clock": "steps"}
    route = f"/web/episodes/{http.post('/web/episodes', json=choice).json()['key']}"
    with connect(str(http.base_url.join(f"{route}/live").copy_with(scheme="ws"))) as socket:
        views = (view for message in socket if (view := json.loads(message).get("view")))
        socket.send(json.dumps({"keys": "id\r"}))
        view = next(view for view in views if view["steps"])
        assert (view["debrief"], view["steps"][0]["reward"], "score" in view) == (None, None, False)
        socket.send(json.dumps({"keys": "finish\r"}))
        assert next(view for view in views if view["ended"])["debrief"]["solution"]


def test_memory_is_bounded_by_episodes_and_by_text(http, open_feed, monkeypatch):
    monkeypatch.setattr(board, "KEPT_AFTER_THE_END", 1)
    monkeypatch.setattr(entry, "SHOWN_CHARS", 15_000)
    episode_id = None
    for _ in range(4):
        episode_id = reset(http, episode_id=episode_id)
    for _ in range(2):
        run(http, "yes | head -c 10000")
    feed = open_feed()
    feed.socket.send("4")
    feed.until(lambda: feed.detail)
    assert feed.state["numbers"] == [3, 4]
    assert [(len(step["stdout"]), step["truncated"]) for step in feed.detail["steps"]] == [(200, True), (10_000, False)]


def test_other_sites_can_neither_listen_nor_frame_the_pages(http, open_feed):
    with pytest.raises(InvalidStatus, match="403"):
        open_feed(origin="https://evil.example")
    assert "frame-ancestors 'none'" in http.get("/web").headers["Content-Security-Policy"]


def test_a_reply_to_no_waiting_prompt_is_refused(http):
    response = http.post(f"/dashboard/reply?key={KEY}", json={"id": "old", "reply": "{}"})
    assert (response.status_code, "no longer waiting" in response.text) == (422, True)


def test_a_link_opened_before_its_episode_starts_shows_it_once_it_does(http, open_feed):
    feed = open_feed()
    feed.socket.send("1")
    feed.until(lambda: feed.state)
    reset(http)
    feed.until(lambda: feed.detail)
    assert "ALERT" in feed.detail["briefing"]
