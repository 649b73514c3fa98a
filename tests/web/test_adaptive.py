from playwright.sync_api import expect

from tests.cases import generate
from tests.cli.programs import ARENA, call
from tests.server.support import FINISH, reset
from tests.web.support import AS_TEXT, HOSTILE, assert_all_is_text
from tests.web.test_casework import use_form


def test_a_person_triages_with_the_form_and_a_slip_does_not_use_up_the_try(visitor):
    terminal = visitor.play("triage-3")
    expect(terminal.page.locator("#briefing pre").first).to_contain_text("L1 ")
    [step] = generate("triage-3", 0).solution
    use_form(terminal.page, step.tool, step.args | {"cited_log_id": "L1 " * 20}, ends=True)
    expect(terminal.page.get_by_role("alert")).to_contain_text("cited_log_id")
    visitor.excuse(422)
    use_form(terminal.page, step.tool, step.args, ends=True)
    expect(terminal.page.get_by_label("Debrief").locator(".chip").first).to_have_text("solved")


def test_the_dashboard_follows_a_curriculum(visitor, http):
    http.post("/env/evolve", json={"curriculum": "mine", "track": "soc"})
    page = visitor.open("/dashboard")
    panel = page.get_by_role("region", name="Curriculum")
    expect(panel.get_by_role("img")).to_have_count(2)
    http.post("/step", json=FINISH | {"episode_id": reset(http, task_id="evolved", curriculum="mine", agent=HOSTILE)})
    expect(panel.get_by_role("row", name="0%")).to_contain_text(AS_TEXT)
    assert page.evaluate("Object.values(Chart.instances).map((chart) => chart.data.datasets.length)") == [2, 2]
    assert_all_is_text(page)


def test_the_viewer_shows_both_sides_of_self_play(new_visitor, start_server):
    call(ARENA, "run", "--attacker", "random", "--seeds", "0", "--out", "runs/duel.jsonl")
    page = new_visitor(start_server().url).open("/benchmarks")
    page.get_by_role("link", name="playbook", exact=True).first.click()
    page.get_by_role("link", name="selfplay-triage, seed 0").click()
    expect(page.locator("article")).to_contain_text("Its case was valid.")
    expect(page.locator(".step").first).to_contain_text("craft_incident")
