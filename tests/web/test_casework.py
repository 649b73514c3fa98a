import json

import pytest
from playwright.sync_api import expect

from tests.cases import TASKS, generate
from tests.cli.programs import ARENA, call
from tests.web.support import AS_TEXT, HOSTILE, assert_all_is_text


def use_form(page, tool, args):
    form = page.locator("#tools details[open] form")
    if not form.get_by_role("button", name=f"Call {tool}").count():
        page.locator("#tools summary").get_by_text(tool, exact=True).click()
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


@pytest.mark.parametrize("task", ["soc-phishing", "supply-chain"])
def test_a_person_solves_it_by_typing_and_with_the_forms(visitor, task):
    terminal = visitor.play(task)
    terminal.enter('finish {"now": true}')
    terminal.shows("finish takes: nothing")
    visitor.excuse(422)
    budget = TASKS[task]["max_steps"]
    for used, step in enumerate(generate(task, 0).solution):
        terminal.shows(f"[{budget - used} left] #")
        if step.fixes and step.tool != "draft_incident_reply":
            use_form(terminal.page, step.tool, step.args)
        else:
            terminal.paste(f"{step.tool} {json.dumps(step.args)}" if step.tool else step.command)
            terminal.press("Enter")
    debrief = terminal.page.get_by_label("Debrief")
    expect(debrief.locator(".chip").first).to_have_text("solved")
    expect(debrief.get_by_role("row", name="investigation")).to_be_visible()
    expect(debrief.locator(".command").last).to_contain_text(step.tool)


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
