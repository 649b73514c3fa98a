import json

import pytest
from playwright.sync_api import expect

from arena.tracks.registry import case_for
from arena.wire import Reset
from tests.cases import generate
from tests.tracks.arithmetic import worked_out
from tests.web.support import MARKUP, assert_accessible, assert_all_is_text


def play(visitor, task, *typed):
    """The last of what is typed ends the episode."""
    terminal = visitor.play(task)
    for text in typed:
        terminal.enter(text)
    debrief = terminal.page.locator("#debrief")
    expect(debrief.get_by_role("heading", name="Your score")).to_be_visible()
    return debrief


def thing(debrief, title):
    found = debrief.locator(".thing", has=debrief.page.locator("summary").get_by_text(title, exact=True))
    if found.get_attribute("open") is None:
        found.locator("summary").first.press("Enter")
    return found


def assert_the_screen_gives_the_score(debrief):
    score = float(debrief.locator(".figures dd").first.text_content())
    sums = debrief.locator(".term:has(> .working)").all()
    for term in sums:
        working, value = (term.locator(part).first.text_content() for part in (".working", ".value"))
        assert worked_out(working.removeprefix("= ")) == pytest.approx(worked_out(value), abs=0.002)
    assert worked_out(sums[0].locator(".working").first.text_content()[2:]) == pytest.approx(score, abs=0.0002)
    assert score > 0.001
    expect(debrief.locator(".loading")).to_have_count(0)
    assert_accessible(debrief.page)
    assert_all_is_text(debrief.page)


def test_a_hunts_debrief_tells_what_a_missed_finding_was_and_where_it_showed(visitor, tmp_path):
    scenario = generate("hunt-easy", 0)
    address, *others = scenario.findings.required
    report = json.dumps({"verdict": "compromised", "findings": [*others, MARKUP]})
    debrief = play(visitor, "hunt-easy", f"zgrep -h {address} /var/log/*.log* /var/log/*/*.log*", f"finish {report}")
    missed = thing(debrief, address)
    expect(missed).to_contain_text("The address from which the intruder came in")
    expect(missed.locator(".step", has_text="of the reference solution").locator("mark").first).to_have_text(address)
    expect(debrief.locator(".thing .marked li").first).to_have_text("not doneEnd its process")
    expect(debrief).to_contain_text("A report quality of at least 0.7.")
    assert_the_screen_gives_the_score(debrief)

    page = debrief.page
    page.reload()
    expect(debrief.locator(".loading")).to_have_count(0)
    expect(thing(debrief, address)).to_contain_text("Your step 1 named it and showed it.")
    technique = debrief.locator(".techniques tr", has_text=scenario.threats[0].techniques[0])
    expect(technique.locator("td.number")).to_have_text(["1", "1"])
    [saved] = tmp_path.rglob("*.jsonl")
    assert saved.read_text().count('"stop_reason"') == 1  # The reference solution's episode is not saved.


def test_a_soc_debrief_gives_a_reason_for_each_part_and_shows_records(visitor):
    solution = case_for(Reset(task_id="soc-lateral", seed=0)).solution
    steps = [solution[0], solution[1], solution[-1]]
    debrief = play(visitor, "soc-lateral", *(f"{step.tool} {json.dumps(dict(step.args))}" for step in steps))
    expect(debrief.locator(".term .term", has_text="Severity").first).to_contain_text("You did not classify it.")
    last = generate("soc-lateral", 0).evidence
    expect(thing(debrief, f"{len(last)}. {last[-1].finding}").locator(".fields mark").first).to_have_text(
        last[-1].records[0]
    )
    assert_the_screen_gives_the_score(debrief)


def test_the_reference_solution_is_not_played_before_the_end(http):
    choice = {"task_id": "T04", "seed": "0", "mode": "", "clock": "steps"}
    answer = http.get(f"/web/episodes/{http.post('/web/episodes', json=choice).json()['key']}/lesson")
    assert answer.status_code == 422 and "finish it first" in answer.json()["detail"]
