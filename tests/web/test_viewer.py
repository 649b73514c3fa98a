import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arena.records import Rejected, Step
from tests.cli.programs import ARENA, call
from tests.viewer.samples import episode, save, save_repeats, save_theirs, their_task
from tests.web.support import AS_TEXT, HOSTILE, assert_all_is_text


@pytest.fixture(params=["served", "exported"])
def open_viewer(request, new_visitor, start_server):
    """Opens the viewer on what is in runs/ by then."""

    def open_viewer():
        if request.param == "served":
            return new_visitor(start_server().url).open("/benchmarks")
        call(ARENA, "report", "runs", "--html", "shared.html")
        assert str(Path.cwd()) not in Path("shared.html").read_text()
        address = Path("shared.html").resolve().as_uri()
        return new_visitor(address).open(address)

    return open_viewer


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.press("Enter")


def test_a_real_run_opens_as_a_transcript_by_keyboard(open_viewer):
    call(ARENA, "run", "--agent", "oracle", "--task-ids", "T04", "--seeds", "7", "--out", "runs/first.jsonl")
    page = open_viewer()
    expect(page.get_by_role("row", name="oracle")).to_contain_text(re.compile(r"100%2\.\d% to 100%"))
    follow(page, "oracle")
    follow(page, "T04, seed 7")
    expect(page.locator(".step .thought").first).to_contain_text("What do the notes say")
    expect(page.locator(".step .output").first).to_contain_text("staff log in through the office VPN")
    assert page.evaluate("Object.values(Chart.instances)[0].data.datasets[0].data.at(-1).y") > 0.99
    follow(page, "Step 3")
    page.reload()
    expect(page.locator(".step.marked")).to_contain_text("Step 3")


def test_heat_maps_filters_and_comparisons_lead_to_episodes_and_have_links(open_viewer):
    cases = [(task, seed) for task in ("T02", "T03") for seed in range(60)]
    save("strong.jsonl", [episode(task, seed, solved=seed > 0) for task, seed in cases])
    save("weak.jsonl", [episode(task, seed, solved=task == "T02" and seed < 15) for task, seed in cases])
    page = open_viewer()
    follow(page, "Techniques")
    expect(page.get_by_role("row", name="T1496")).to_contain_text("12.5%")
    follow(page, "Tasks")
    follow(page, "25%")
    expect(page.get_by_text("Episodes: 60. Page 1 of 2.")).to_be_visible()
    follow(page, "Next")
    expect(page.locator("tbody tr")).to_have_count(10)
    page.get_by_label("Outcome").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("tbody tr")).to_have_count(15)
    expect(page.get_by_label("Outcome")).to_be_focused()
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(15)
    follow(page, "Compare")
    expect(page.locator(".figures")).to_contain_text("Solved only by A1Solved only by B104")
    expect(page.get_by_role("row", name="Solved").first).to_contain_text("+85.8%")
    follow(page, "T02, seed 0")
    expect(page.locator("article h2")).to_have_text(["weak", "strong"])


def test_repeats_are_one_row_and_each_can_be_opened(open_viewer):
    save_repeats("often.jsonl", [[1, 1, 1], [0, 1, 0], [0, 0, 0]])
    save_repeats("once.jsonl", [[1], [0], [1]])
    page = open_viewer()
    expect(page.get_by_role("row", name="often")).to_contain_text(re.compile(r"44\.4%.*0\.445.*66\.7%k = 333\.3%k = 3"))
    follow(page, "Compare")
    expect(page.locator(".figures")).to_contain_text("Cases in common3Solved only by A1Solved only by B1")
    expect(page.get_by_role("row", name="T02, seed 1").locator(".chip")).to_have_count(4)
    follow(page, "Leaderboard")
    follow(page, "often")
    follow(page, "T02, seed 1, repeat 2")
    expect(page.locator("article .row").first).to_have_text(re.compile("oftensolved.*repeat 2"))


def test_hostile_text_stays_text_and_violations_are_red(open_viewer):
    texts = dict.fromkeys(["command", "thought", "reply", "stdout", "stderr"], HOSTILE)
    rejected = [Rejected(reply=HOSTILE, reason=HOSTILE)]
    steps = [Step(**texts, rejected=rejected), Step(command="vim", security_violation=HOSTILE, reward=-0.1)]
    name = "<img src=x onerror=alert(1)>\x1b"
    save(f"{name}.jsonl", [episode(HOSTILE, steps=steps, briefing=HOSTILE)], model=HOSTILE)
    save("other.jsonl", [episode(HOSTILE, solved=False)])
    Path(f"runs/bad{name}.jsonl").write_text(HOSTILE)
    page = open_viewer()
    expect(page.get_by_text(r"Skipped: bad<img src=x onerror=alert(1)>\x1b.jsonl")).to_be_visible()
    for view in ("Leaderboard", "Tasks", "Techniques", "Compare", "Episodes"):
        follow(page, view)
        expect(page.locator("#views [aria-current]")).to_have_text(view)
        expect(page.locator("#view")).to_contain_text(AS_TEXT)
        assert_all_is_text(page)
    follow(page, f"{AS_TEXT}, seed 0")
    expect(page.locator(".step").first.locator("pre, p")).to_have_text([AS_TEXT] * 6)
    expect(page.locator(".step.violation p")).to_have_text(AS_TEXT)
    expect(page.locator(".step.violation")).to_have_css("border-left-color", "rgb(192, 38, 45)")
    assert_all_is_text(page)


def test_agentrologys_runs_and_odd_files_open_in_every_view(open_viewer):
    save_theirs("theirs.json", their_task())
    save("just-begun.jsonl", [])
    page = open_viewer()
    expect(page.locator(".league h2")).to_have_text(["Runs with no rival on the same cases"])
    expect(page.locator(".league .run")).to_contain_text(["1 episode of T02", "No episodes"])
    expect(page.locator(".league").first).to_contain_text("model in Agentrology")
    for view in ("Tasks", "Techniques", "Compare", "Episodes"):
        follow(page, view)
        expect(page.locator("#views [aria-current]")).to_have_text(view)
        expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Run").select_option("theirs.json")
    follow(page, "T02, seed 0")
    expect(page.locator(".step.violation")).to_contain_text("Not the server.")


def test_mishaps_and_differences_are_shown_beside_the_means(open_viewer):
    own = {"scenario": {"threats": []}, "cost": 0.5}
    troubles = [
        {"refusal": "I cannot."},
        {"forfeited": True},
        {"replays": ["HTTP 400"]},
        {"score": None, "stop_reason": "error"},
    ]
    save("a.jsonl", [episode(seed=seed, **own | trouble) for seed, trouble in enumerate(troubles)], max_tokens=64)
    save("b.jsonl", [episode(seed=seed, solved=False, **own) for seed in range(4)], max_tokens=280)
    page = open_viewer()
    note = "1 error, 1 refusal, 1 forfeit, 1 replayed episode"
    expect(page.locator("td.mishaps")).to_have_text(["none", note])
    follow(page, "Tasks")
    expect(page.locator(".cell").last).to_contain_text(note)
    follow(page, "Compare")
    expect(page.get_by_text("The max_tokens is 280 in the first run and 64 in the second.")).to_be_visible()
    expect(page.get_by_role("row", name="Refusals")).to_have_text("Refusals01")
    follow(page, "T02, seed 2")
    expect(page.get_by_text("An earlier attempt ended in an error: HTTP 400")).to_be_visible()
