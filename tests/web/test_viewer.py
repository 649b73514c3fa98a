import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from arena.cli import app
from arena.records import Rejected, Step
from tests.cli.programs import ARENA, call
from tests.records import REPORT, threat
from tests.viewer.samples import episode, save, save_repeats, save_theirs, their_task
from tests.web.support import AS_TEXT, HOSTILE, assert_accessible, assert_all_is_text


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


@pytest.fixture
def served(visitor):
    return lambda: visitor.open("/benchmarks")


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.press("Enter")


def test_a_real_run_opens_as_a_transcript_by_keyboard(open_viewer):
    call(ARENA, "run", "--agent", "oracle", "--task-ids", "T04", "--seeds", "7", "--out", "runs/first.jsonl")
    page = open_viewer()
    expect(page.get_by_role("row", name="oracle")).to_contain_text(re.compile(r"100\.0% 2\.\d% to 100\.0%"))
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
    follow(page, "25.0%")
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
    expect(page.get_by_role("row", name="often")).to_contain_text(
        re.compile(r"44\.4%.*0\.445.*66\.7%k = 3.*33\.3%k = 3")
    )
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
    page.get_by_label("Run").select_option(label="their/model (theirs.json)")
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
    expect(page.locator(".run .warn")).to_have_text(["max_tokens 280", "max_tokens 64"])
    follow(page, "Tasks")
    expect(page.locator(".cell").last).to_contain_text(note)
    follow(page, "Compare")
    expect(page.locator(".settings tbody tr")).to_have_text(["max_tokens28064"])
    expect(page.get_by_role("row", name="Refusals")).to_have_text("Refusals01")
    follow(page, "T02, seed 2")
    expect(page.get_by_text("An earlier attempt ended in an error: HTTP 400")).to_be_visible()


def test_a_link_reopens_its_view_after_a_better_run_and_a_namesake_are_saved(visitor):
    for name in ("a.jsonl", "b.jsonl"):
        save(name, [episode(solved=False)])
    Path("benchmarks").mkdir()
    page, links = visitor.open("/benchmarks"), {}
    for view, chosen in {"Compare": ["a", "b"], "Episodes": ["a"]}.items():
        follow(page, view)
        expect(page.locator("#views [aria-current]")).to_have_text(view)
        links[page.url] = chosen
    demo = visitor.open("/demo")
    expect(demo.locator(".case")).to_have_count(1)
    links[demo.url] = ["b", "a"]
    save("best.jsonl", [episode()])
    save("newer.jsonl", [episode()]).rename("benchmarks/a.jsonl")
    for link, agents in links.items():
        menus = visitor.open(link).locator("select:is([name=run], [name=other], [name=before], [name=after]) :checked")
        expect(menus).to_have_text([re.compile(f"^{agent} ") for agent in agents])
    save("b.jsonl", [episode()], model="another")
    page = visitor.open(next(iter(links)))
    expect(page.get_by_role("alert")).to_contain_text("has been replaced or moved: b.jsonl")
    follow(page, "Open b.jsonl as it is now")
    expect(page.locator("[name=other] :checked")).to_have_text("another (b.jsonl)")


def test_sorting_and_search_are_kept_with_the_place_on_the_way_back(open_viewer):
    def played(seed):
        steps = [Step(command="ps aux"), Step(command="ls", stdout=f"x\n/tmp/Ünï.{seed % 2} (deleted)")]
        return episode(seed=seed, solved=False, score=seed / 200, steps=steps, briefing="ünï.1 (")

    save("a.jsonl", map(played, range(120)))
    save("b.jsonl", [episode(seed=seed) for seed in range(120)])
    page = open_viewer()
    follow(page, "Score")
    expect(page.locator(".run a")).to_have_text(["a", "b"])
    follow(page, "a")
    page.get_by_role("searchbox").fill("ünï.1 (")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Episodes: 60. Page 1 of 2.")).to_be_visible()
    for order in ("ascending", "descending"):
        follow(page, "Score")
        expect(page.locator(f"[aria-sort={order}] a")).to_be_focused()
    expect(page.locator("tbody tr").first).to_contain_text("T02, seed 119Step 2: x /tmp/Ünï.1 (deleted)0.595")
    assert_accessible(page)
    opener = page.get_by_role("link", name="T02, seed 31", exact=True)
    opener.focus()
    place = page.url, page.evaluate("scrollY")
    assert place[1] > 1000
    for go_back in (page.go_back, lambda: follow(page, "Back to the list")):
        page.keyboard.press("Enter")
        expect(page.locator(".step.marked mark")).to_have_text("Ünï.1 (")
        go_back()
        expect(opener).to_be_focused()
        assert (page.url, page.evaluate("scrollY")) == place


def test_a_slow_view_shows_that_it_is_loading_and_each_side_has_its_own_step_links(served):
    for name in ("a.jsonl", "b.jsonl"):
        save(name, [episode(solved=name == "a.jsonl")])
    page, held = served(), []
    expect(page.locator(".league")).to_be_visible()
    page.route("**/document?name=comparison*", lambda route: held.append(route), times=1)
    follow(page, "Compare")
    expect(page.get_by_role("status")).to_be_visible()
    held[0].continue_()
    follow(page, "T02, seed 0")
    left, right = (page.locator("article").nth(side) for side in range(2))
    right.get_by_role("link", name="Step 2").press("Enter")
    expect(right.locator(".step.marked a")).to_be_focused()
    page.reload()
    expect(right.locator(".step.marked")).to_contain_text("Step 2")
    expect(left.locator(".step.marked")).to_have_count(0)
    expect(page.locator("#loading")).to_be_hidden()


def test_every_figure_has_the_digits_that_the_terminal_prints(served):
    def played(seed, repeat, solved, score):
        usage = {"prompt_tokens": 1234 + seed, "cost": 0.00125 * (seed + 1)}
        return episode(seed=seed, repeat=repeat, solved=solved, score=score, **usage)

    cases = [(seed, repeat) for seed in range(8) for repeat in (1, 2)]
    save("a.jsonl", [played(*case, sum(case) < 2, 0.4446) for case in cases], repeats=2)
    save("b.jsonl", [played(*case, case[0] > 2, 0.4445) for case in cases], repeats=2)

    def digits(text):
        return re.findall(r"[-+]?\d[\d,]*(?:\.\d+)?", text.replace("\u2212", "-").replace("$", ""))

    def printed(*files):
        """For each row of the first tables, its figures but for n."""
        report = CliRunner().invoke(app, ["report", *(f"runs/{file}.jsonl" for file in files)]).output
        lines = report.partition("Level")[0].splitlines()
        return {line.split()[0]: digits(line.strip().partition(" ")[2])[1:] for line in lines if line.strip()}

    page, alone = served(), printed("a")
    row = page.get_by_role("row", name="a.jsonl")
    expect(row).to_be_visible()
    headings = [text.strip() for text in page.locator("th").all_text_contents()]
    shown = dict(zip(headings, map(digits, row.locator("td").all_inner_texts()), strict=True))
    assert (shown["Solved"][0], shown["Score"][0]) == ("6.3", "0.445")
    assert [shown[name] for name in ("Solved", "Score")] == [alone["Solved"], alone["Score"]]
    assert [shown[f"pass{kind}k"] for kind in "@^"] == [
        [m, "2", *ends] for m, *ends in (alone["pass@2"], alone["pass^2"])
    ]
    assert [shown[name] for name in ("Steps", "Tokens", "Cost")] == [
        alone[name][:1] for name in ("Steps", "Tokens", "Cost")
    ]
    assert_accessible(page)
    follow(page, "Compare")
    expect(page.locator(".pair")).to_be_visible()
    paired = printed("b", "a")
    for name in ("Solved", "Score", "Steps", "Tokens", "Cost"):
        assert digits(page.locator(".pair tr", has_text=name).inner_text()) == paired[name]
    assert_accessible(page)
    follow(page, "T02, seed 0")
    expect(page.locator("article").last.locator("dd").first).to_have_text("0.445")


def test_a_failure_says_why_in_the_list_and_above_its_transcript(served):
    def hunt(report, verdict="compromised", **fields):
        breakdown = {"threats": [threat(["T1496"], True)], "damaged": [], "report": REPORT | report} | fields
        return {"breakdown": breakdown, "steps": [Step(tool="finish", args={"verdict": verdict})]}

    def case(given, earned):
        parts = {"severity": {"earned": earned, "possible": 1}}
        called = {"truth": "malware", "given": given}
        return {"breakdown": {"parts": parts, "classification": called, "missed": [], "wrong": ["severity low"]}}

    alive, back = (threat([], False) | {kind: ["process ended"]} for kind in ("left", "returned"))
    fleet = {"minute": 1, "hosts": [], "dependencies": [], "timeline": [], "has_open_door": False, "factors": {}}
    wrong = {"right_verdict": False, "quality": 0}
    failures = {
        "Still there: miner.": hunt({}, threats=[alive]),
        "The report earned 69.9%, and a solve needs 70%.": hunt({"quality": 0.69999, "missed": ["/tmp/x"]}, hints=2),
        "Back after the reboot: miner.": hunt({}, threats=[back]),
        "Damaged: the shop.": hunt({}, damaged=["the shop"]),
        "The verdict was clean, and the right one was compromised.": hunt(wrong, "clean"),
        "No verdict was given": hunt(wrong, None),
        "1 of 1 backdoors, flaws and stolen secrets were left. Outages cost 99.0": hunt(
            {}, threats=[alive], fleet=fleet | {"evicted": True, "harm": 0, "lost_minutes": 99}
        ),
        "The answer was phishing, and the right one was malware.": case("phishing", 1),
        "points were lost for severity. Wrong: severity low.": case("malware", 0),
    }
    records = [episode(seed=seed, solved=False, **each) for seed, each in enumerate(failures.values())]
    records[1].steps.insert(0, Step(command="nano /etc/crontab", interactive=True))
    save("a.jsonl", records)
    page = served()
    expect(page.locator(".mishaps")).to_have_text("1 with hints")
    follow(page, "a")
    expect(page.locator("td.outcome")).to_contain_text([*failures])
    expect(page.locator("td.outcome").nth(1)).to_contain_text("2 hints")
    follow(page, "T02, seed 0")
    expect(page.locator(".graded li")).to_have_text(["✗ Goal not met: “process ended”"])
    page.go_back()
    follow(page, "T02, seed 1")
    expect(page.locator(".why")).to_contain_text([*failures][1])
    expect(page.locator("article > .row")).to_contain_text("not solved2 hints")
    expect(page.locator(".step").first).to_contain_text("interactive: cannot be replayed")
    assert_accessible(page)
