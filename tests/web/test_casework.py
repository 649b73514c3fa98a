import json

import pytest
from playwright.sync_api import expect

from tests.cases import TASKS, generate
from tests.cli.programs import ARENA, call
from tests.web.support import AS_TEXT, HOSTILE, MARKUP, assert_accessible, assert_all_is_text


def use_form(page, tool, args, ends=False):
    page.get_by_role("combobox", name="Tool").select_option(tool)
    form = page.locator(f"form[name={tool}]")
    for name, value in args.items():
        control = form.locator(f"[name={name}]").first
        if control.get_attribute("type") == "checkbox":
            for each in value:
                form.get_by_label(each, exact=True).check()
        elif control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        elif value:
            control.fill("\n".join(value) if isinstance(value, list) else value)
    form.get_by_role("button").click()
    if ends:
        page.get_by_role("button", name="Hand it in").click()


@pytest.mark.parametrize("task", ["soc-phishing", "supply-chain"])
def test_a_person_solves_it_by_typing_and_with_the_forms(visitor, task):
    terminal = visitor.play(task)
    terminal.enter('finish {"now": true}')
    terminal.shows("finish takes")
    budget, solution = TASKS[task]["max_steps"], generate(task, 0).solution
    for used, step in enumerate(solution):
        terminal.has_left(budget - used)
        expect(terminal.page.locator("[aria-busy], #stop:visible")).to_have_count(0)
        if step.fixes and step.tool != "draft_incident_reply":
            use_form(terminal.page, step.tool, step.args, ends=step is solution[-1])
        else:
            terminal.page.get_by_label("Terminal input").focus()
            terminal.paste(f"{step.tool} {json.dumps(step.args)}" if step.tool else step.command)
            terminal.press("Enter")
    debrief = terminal.page.get_by_label("Debrief")
    expect(debrief.locator(".chip").first).to_have_text("solved")
    expect(debrief.locator(".term .term", has_text="Investigation").first).to_be_visible()
    expect(debrief.locator(".command").last).to_contain_text(step.tool)
    results = terminal.page.locator("#results")
    assert results.locator("table").count() > 0 < results.locator(".record").count()
    assert '{"' not in results.text_content()
    assert_accessible(terminal.page)


@pytest.mark.parametrize("task", ["soc-phishing", "supply-chain", "triage-1"])
def test_giving_up_ends_it(visitor, task):
    page = visitor.play(task).page
    page.get_by_role("button", name="Finish").click()
    page.get_by_role("button", name="Give up").click()
    expect(page.get_by_label("Debrief").locator(".chip").first).to_have_text("not solved")


def test_on_a_phone_a_result_is_in_sight_and_neither_a_step_nor_a_draft_is_lost(new_visitor, server):
    terminal = new_visitor(server.url, viewport={"width": 390, "height": 800}).play("soc-phishing")
    page = terminal.page
    page.get_by_role("button", name="Call examine_alert").dblclick(delay=150)
    expect(page.locator(".result")).to_contain_text("sensor rating")
    expect(page.locator(".result")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_text("Steps left")).to_be_in_viewport()
    use_form(page, "query_logs", {"source": "dns", "query": "an unmatched { " + MARKUP})
    expect(page.locator(".result").first).to_contain_text("query: an unmatched { " + MARKUP)
    terminal.has_left(18)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("combobox", name="Tool").select_option("submit_report")
    page.get_by_label("summary").fill("Half a report")
    page.reload()
    page.get_by_role("combobox", name="Tool").select_option("submit_report")
    expect(page.get_by_label("summary")).to_have_value("Half a report")
    expect(page.locator(".result")).to_have_count(2)
    assert_all_is_text(page)
    assert_accessible(page)


def test_the_viewer_shows_parts_and_mistakes_as_text(new_visitor, start_server, tmp_path):
    call(ARENA, "run", "--task-ids", "soc-apt", "supply-chain", "--seeds", "0", "--out", "runs/mine.jsonl")
    run = tmp_path / "runs/mine.jsonl"
    run.write_text(run.read_text().replace('"missed":[', f'"missed":[{json.dumps(HOSTILE)},').replace(",]", "]"))
    page = new_visitor(start_server().url).open("/benchmarks")
    page.get_by_role("link", name="playbook", exact=True).first.click()
    for task, part in (("soc-apt", "evidence chain"), ("supply-chain", "signals")):
        page.get_by_role("link", name=f"{task}, seed 0").click()
        expect(page.get_by_role("row", name=part)).to_be_visible()
        expect(page.locator("article li").first).to_have_text(AS_TEXT)
        expect(page.locator(".step .output").first).to_contain_text("{")
        assert_all_is_text(page)
        page.go_back()
