import json
import re

from playwright.sync_api import expect

from arena.tracks.registry import case_for
from arena.wire import Reset
from tests.web.support import HOSTILE, MARKUP, Terminal, assert_all_is_text
from tests.web.test_debrief import assert_the_screen_gives_the_score, thing

CASE = {"task_id": "fleet-small", "seed": 1}


def assert_no_answers(frames, fleet):
    """It reads what the server sent, since a page may hold more than it shows."""
    views = [view for frame in frames if (view := json.loads(frame).get("detail", {}).get("fleet"))]
    assert {host["state"] for view in views for host in view["hosts"]} == {"unknown"}
    assert {event["side"] for view in views for event in view["timeline"]} == {"responder"}
    acts = [act.text for intruder in fleet.intruders for act in intruder.holdings.acts]
    assert acts
    assert [secret for secret in (*acts, fleet.story, "evicted") if secret in "".join(frames)] == []


def assert_whole_picture(place):
    expect(place.locator(".host.bad").first).to_contain_text("still open")
    expect(place.locator(".move title").first).to_contain_text("From the internet to ")
    expect(place.locator(".period").first).to_contain_text("days before")
    expect(place.locator(".event.intruder").first).to_contain_text("intruder")
    expect(place.locator(".event.responder").first).to_contain_text(f"09:00● responderran: true '{MARKUP}'")


def test_an_onlooker_learns_nothing_of_the_intruder_until_every_blind_play_has_ended(visitor, server):
    """A fleet takes long to score, so one episode serves all three pages."""
    fleet = case_for(Reset(**CASE)).answers
    jump, [web] = fleet.company.jump, fleet.company.with_role("web")
    dashboard, frames = visitor.context.new_page(), []
    dashboard.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    dashboard.goto("/dashboard#1")
    page = visitor.open("/web?task_id=fleet-small&seed=1")
    page.get_by_role("button", name="Start").click()
    terminal = Terminal(page)
    steps = int(re.search(r"\[(\d+) left]", terminal.screen.text_content())[1])
    terminal.enter(f"true '{MARKUP}'")
    terminal.shows(f"[{steps - 1} left]")
    terminal.enter(f"fleetctl isolate {jump}")
    expect(dashboard.locator(".host.isolated")).to_contain_text(jump)
    expect(dashboard.locator(".host")).to_have_count(3)
    expect(dashboard.locator("#timeline")).to_contain_text(f"{jump}: isolated it")
    assert_no_answers(frames, fleet)

    twin = server.client()
    twin.reset(**CASE)
    page.get_by_role("button", name="Finish").click()
    page.get_by_label("Compromised").check()
    page.get_by_label("entry:HOST:USER").fill(f"{web}\n{HOSTILE}")
    page.get_by_role("button", name="Reboot and score").click()
    debrief = page.get_by_label("Debrief")
    assert_whole_picture(debrief)
    expect(thing(debrief, web).locator(".chip").first).to_have_text("reported")
    expect(debrief).to_contain_text(f"{jump}, which was left isolated")
    assert_the_screen_gives_the_score(debrief)

    expect(dashboard.locator("#processes")).to_contain_text("Hidden while this case is played blind")
    expect(dashboard.locator("#fleet")).to_be_hidden()
    assert_no_answers(frames, fleet)
    twin.close()
    assert_whole_picture(dashboard.locator("#fleet"))

    viewer = visitor.open("/benchmarks")
    viewer.get_by_role("link", name="a person, in the browser").first.click()
    viewer.get_by_role("link", name="fleet-small, seed 1").click()
    assert_whole_picture(viewer.locator("article"))
    expect(viewer.get_by_role("row", name="outcome")).to_contain_text("An intruder could still get in")
    for each in (page, dashboard, viewer):
        assert_all_is_text(each)
