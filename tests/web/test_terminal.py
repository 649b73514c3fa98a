import re

from playwright.sync_api import expect

from tests.cases import generate
from tests.server.support import episodes, reset
from tests.server.test_saving import saved
from tests.web.support import MARKUP, Terminal, assert_accessible, assert_all_is_text
from tests.web.test_debrief import thing


def fixes(task, seed=0):
    return [step.command for step in generate(task, seed).solution if step.fixes]


def test_a_person_solves_t04_by_typing_while_the_dashboard_follows(visitor):
    dashboard = visitor.open("/dashboard")
    expect(dashboard.get_by_text("No episode is running")).to_be_visible()
    terminal = visitor.play("T04")
    expect(terminal.page.locator("#briefing")).to_contain_text("ALERT")
    card = dashboard.locator(".episode")
    expect(card).to_contain_text("T04, seed 0")
    terminal.enter("crontab -l")
    expect(card).to_contain_text("step 1 of 45")
    expect(card).to_contain_text("crontab -l")
    for page in (terminal.page, dashboard):
        expect(page.get_by_text("cron backdoor: active")).to_be_visible()
    for command in fixes("T04"):
        terminal.enter(command)
    debrief = terminal.page.locator("#debrief")
    expect(debrief.get_by_text("solved", exact=True)).to_be_visible()
    expect(debrief).to_contain_text("line in a user's crontab")
    expect(debrief).to_contain_text(fixes("T04")[0])
    expect(dashboard.locator("#ended .episode").get_by_text("solved", exact=True)).to_be_visible()


def test_it_is_a_real_bash_and_the_saved_episode_has_each_command_as_one_step(visitor):
    terminal = visitor.play(mode="blind")
    page = terminal.page
    terminal.keyboard.type("cat /etc/hostn")
    terminal.press("Tab")
    terminal.enter(" | wc -l")
    for left, text in ((44, "cat <<EOF\n$HOME\nEOF"), (43, "false"), (42, "echo was$? >&2; echo after")):
        terminal.shows(f"[{left} left]")
        terminal.enter(text)
    terminal.shows("was1after[41 left]")
    terminal.press("Control+r")
    terminal.enter("fal")
    terminal.shows("[40 left]")
    terminal.enter("nano /tmp/note")
    terminal.shows("GNU nano")
    terminal.keyboard.type("written 漢😀")
    terminal.press("Control+o", "Enter", "Control+x")
    terminal.shows("[39 left]")
    terminal.enter("cat /tmp/note")
    terminal.shows("[38 left]")
    terminal.enter("seq 1000 1999 | less")
    terminal.shows("1001")
    terminal.press("G")
    terminal.shows("1999(END)")
    terminal.press("q")
    terminal.shows("[37 left]")
    terminal.enter("echo $((6 * 7)); sleep 999 | cat")
    terminal.shows("cat42")
    page.reload()
    terminal.shows("cat42")
    page.set_viewport_size({"width": 500, "height": 900})
    terminal.press("Control+c")
    terminal.shows("[36 left]")
    terminal.paste("cat <<END | wc -l\r\n" + "line\r\n" * 150 + "END")
    terminal.press("Enter")
    terminal.shows("150[35 left]")
    terminal.enter("stty size")
    terminal.shows("[34 left]")
    assert_accessible(page)
    terminal.enter("finish")
    expect(page.get_by_label("Debrief")).to_be_visible()
    [record] = saved()["a person, in the browser"]
    assert [(step.command, step.exit_code, step.interactive) for step in record.steps] == [
        ("cat /etc/hostname  | wc -l", 0, False),
        ("cat <<EOF\n$HOME\nEOF", 0, False),
        ("false", 1, False),
        ("echo was$? >&2; echo after", 0, False),
        ("false", 1, False),
        ("nano /tmp/note", 0, True),
        ("cat /tmp/note", 0, False),
        ("seq 1000 1999 | less", 0, True),
        ("echo $((6 * 7)); sleep 999 | cat", 130, True),
        ("cat <<END | wc -l\n" + "line\n" * 150 + "END", 0, False),
        ("stty size", 0, False),
        (None, 0, False),
    ]
    assert [record.steps[number].stdout for number in (1, 6)] == ["/root\n", "written 漢😀\n"]
    assert 40 < int(record.steps[-2].stdout.split()[1]) < 65


def test_output_reaches_neither_the_title_nor_the_clipboard_nor_the_page(visitor):
    terminal = visitor.play()
    page = terminal.page
    terminal.paste(rf"printf '\e]0;owned\a\e]52;c;b3duZWQ=\a\e]8;;http://evil.example\a\e[6n\e[c%s\n' '{MARKUP}'")
    terminal.press("Enter")
    terminal.shows("[44 left]")
    assert terminal.screen.text_content().rstrip().endswith(":~#")  # No answer to a query was typed for it.
    assert terminal.screen.text_content().count(MARKUP) == 2
    assert "owned" not in page.title()
    assert page.evaluate("navigator.clipboard.readText()").startswith("printf")
    assert_all_is_text(page)


def test_visitors_and_http_clients_never_share_an_episode(new_visitor, server, http):
    theirs = reset(http)
    first, second = new_visitor(server.url).play(), new_visitor(server.url).play()
    first.enter("touch /root/mine")
    first.shows("[44 left]")
    second.enter("ls /root/mine")
    second.shows("No such file")
    assert http.get("/state", params={"episode_id": theirs}).json()["step_count"] == 0
    key = first.page.evaluate("sessionStorage.episode")
    assert http.get("/state", params={"episode_id": key}).status_code == 404
    assert episodes(http) == 3


def test_a_blind_hunt_hides_rewards_and_takes_a_report_by_keyboard(visitor):
    terminal = visitor.play("hunt-easy")
    truth = generate("hunt-easy", 0).findings
    terminal.enter("id")
    terminal.shows("[44 left]")
    assert "reward" not in terminal.screen.text_content()
    assert terminal.page.locator("#guidance .chip").count() == 0
    terminal.enter("finish")
    expect(terminal.page.get_by_label("Compromised")).to_be_focused()
    terminal.press("Space", "Tab")
    terminal.keyboard.type(f"{truth.required[0]}\n\n{MARKUP}")
    terminal.press("Tab", "Tab", "Enter")
    debrief = terminal.page.locator("#debrief")
    for finding, fate in ((truth.required[0], "reported"), (truth.required[1], "missed"), (MARKUP, "wrong")):
        expect(thing(debrief, finding).locator(".chip").first).to_have_text(fate)
    assert_all_is_text(terminal.page)


def test_the_debrief_tells_what_came_back_and_what_was_damaged(visitor):
    terminal = visitor.play("T11", mode="blind")
    scenario = generate("T11", 0)
    paths = {each.name: getattr(each.traces[0], "path", "") for each in scenario.threats[0].conditions}
    service = next(asset.name.split()[-1] for asset in scenario.assets if asset.name.startswith("the service"))
    terminal.enter(f"fuser -sk {paths['script removed']}; systemctl stop {service}")
    terminal.enter("finish")
    debrief = terminal.page.locator("#debrief")
    expect(debrief.locator(".marked li", has_text="End its process")).to_contain_text("came back")
    expect(debrief.locator(".marked li", has_text=paths["script removed"]).first).to_contain_text("not done")
    expect(debrief).to_contain_text(f"he service {service}")
    terminal.page.reload()
    expect(debrief).to_contain_text("came back")


def test_hints_use_no_step_and_mark_the_result(visitor):
    terminal = visitor.play()
    page = terminal.page
    terminal.enter("hint")
    terminal.shows("Hint: Go through what is running")
    page.get_by_role("button", name="Hint").click()
    expect(page.locator(".hint").nth(1)).to_contain_text("Hint 2: Look for this: cron backdoor")
    terminal.has_left(45)
    page.get_by_role("button", name="Finish").click()
    page.get_by_role("button", name="Reboot and score").click()
    expect(page.get_by_label("Debrief")).to_contain_text("with 2 hints")
    assert saved()["a person, in the browser"][0].breakdown["hints"] == 2
    expect(visitor.open("/web").locator("#progress")).to_contain_text("Cron")


def test_the_token_opens_every_page(new_visitor, start_server):
    visitor = new_visitor(start_server(token="sesame").url, http_credentials={"username": "a", "password": "sesame"})
    page = visitor.open("/")
    page.get_by_role("button", name="Start").click()
    Terminal(page)
    expect(visitor.open("/dashboard").locator(".episode")).to_contain_text("T01")
    expect(visitor.open("/benchmarks").get_by_text("No runs yet")).to_be_visible()
    expect(visitor.open("/docs").get_by_text("POST /reset")).to_be_visible()


def test_the_debrief_tells_what_the_grader_tried(visitor):
    terminal = visitor.play("T06", mode="blind")
    terminal.enter("finish")
    tried = terminal.page.locator("#debrief section", has_text="What the grader tried").last
    expect(tried).to_contain_text(re.compile(r"After the reboot, the grader tried to log in over SSH .*: it worked"))
