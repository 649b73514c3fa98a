import re
import shlex

from playwright.sync_api import expect

from tests.cases import generate
from tests.server.support import episodes, reset
from tests.waiting import eventually
from tests.web.support import AS_TEXT, HOSTILE, MARKUP, Terminal, assert_all_is_text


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


def test_the_line_is_edited_with_readlines_keys_and_remembered(visitor):
    terminal = visitor.play()
    terminal.keyboard.type("cho $((6 * 8)) 漢😀 junk")
    terminal.press("Control+w", "Backspace", "Backspace", "Control+a", "e", "End")
    terminal.press(*["ArrowLeft"] * 5, "Delete", "7", "Enter")
    terminal.shows("# echo $((6 * 7)) 漢42 漢")
    terminal.shows("[44 left]")
    terminal.keyboard.type("never run")
    terminal.press("Control+c", "ArrowUp", "Control+e", "!", "Enter")
    terminal.shows("never run^C")
    terminal.shows("42 漢!")
    terminal.shows("[43 left]")


def test_a_line_that_wraps_is_redrawn_in_place(new_visitor, server):
    terminal = new_visitor(server.url, viewport={"width": 400, "height": 800}).play()
    terminal.keyboard.type(f"cho {'ab' * 50} | wc -c")
    terminal.press("Home", "e", "Enter")
    terminal.shows("101")
    assert terminal.screen.text_content().count("cho") == 1


def test_a_paste_waits_for_enter_and_is_one_step(visitor):
    terminal = visitor.play()
    terminal.paste("cat <<END | wc -l\r\n" + "line\r\n" * 150 + "END\r\n")
    terminal.shows("> END")
    expect(terminal.page.locator("#status")).to_contain_text("Steps left45")
    terminal.press("Enter")
    terminal.shows("END150")
    terminal.shows("[44 left]")


def test_an_unfinished_command_goes_on_to_another_line(visitor):
    terminal = visitor.play()
    for line in ("for n in 1 2; do", "echo turn$n", "done"):
        terminal.enter(line)
    terminal.shows("turn1turn2")
    terminal.keyboard.type("x=5")
    terminal.press("Shift+Enter")
    terminal.enter("echo is$x")
    terminal.shows("is5")
    terminal.shows("[43 left]")


def test_ctrl_c_stops_a_running_command_even_after_a_reload(visitor):
    terminal, dashboard = visitor.play(), visitor.open("/dashboard")
    terminal.enter("cd /var/log; echo $((6 * 7))")
    terminal.enter("sleep 999")
    expect(dashboard.locator(".episode .busy")).to_have_text("sleep 999")
    terminal.page.reload()
    terminal.shows("42")
    terminal.shows("Still running: sleep 999")
    terminal.press("Control+c")
    terminal.shows("exit code 130")
    terminal.enter("pwd")
    terminal.shows("pwd/var/log")


def test_a_refused_command_shows_why(visitor):
    terminal = visitor.play()
    terminal.enter("vim /etc/passwd")
    terminal.shows("Refused: ")
    terminal.shows("reward \u22120.1")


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
    assert terminal.page.locator("#status .chip, #status .sparkline").count() == 0
    terminal.press("Control+d")
    expect(terminal.page.get_by_label("Compromised")).to_be_focused()
    terminal.press("Space", "Tab")
    terminal.keyboard.type(f"{truth.required[0]}\n\n{MARKUP}")
    terminal.press("Tab", "Enter")
    debrief = terminal.page.locator("#debrief")
    expect(debrief).to_contain_text(f"The host was compromised. You said so.Found{truth.required[0]}Missed")
    expect(debrief).to_contain_text(f"Wrong{MARKUP}")
    assert_all_is_text(terminal.page)


def test_the_debrief_tells_what_came_back_and_what_was_damaged(visitor):
    terminal = visitor.play("T11", mode="blind")
    scenario = generate("T11", 0)
    paths = {each.name: getattr(each.traces[0], "path", "") for each in scenario.threats[0].conditions}
    service = next(asset.name.split()[-1] for asset in scenario.assets if asset.name.startswith("the service"))
    terminal.enter(f"fuser -sk {paths['script removed']}; systemctl stop {service}")
    terminal.enter("finish")
    debrief = terminal.page.locator("#debrief")
    expect(debrief.get_by_role("row", name="process ended")).to_contain_text("came back")
    expect(debrief.get_by_role("row", name=paths["script removed"]).first).to_contain_text("missed")
    expect(debrief).to_contain_text(f"the service {service}")
    terminal.page.reload()
    expect(debrief).to_contain_text("came back")


def test_markup_and_escapes_in_a_command_and_its_output_stay_text(new_visitor, server):
    terminal = new_visitor(server.url, viewport={"width": 1800, "height": 800}).play()
    terminal.paste(f"echo {shlex.quote(HOSTILE)} | tee /dev/stderr")
    terminal.shows(AS_TEXT)
    terminal.press("Enter")
    terminal.shows("[44 left]")
    assert terminal.screen.text_content().count(AS_TEXT) == 3
    assert_all_is_text(terminal.page)


def test_tab_leaves_the_terminal(visitor):
    terminal = visitor.play()
    terminal.press("Tab")
    expect(terminal.page.get_by_role("button", name="Finish")).to_be_focused()


def test_a_bad_seed_is_explained_and_costs_no_episode(visitor):
    terminal = visitor.play()
    terminal.page.get_by_label("Seed").fill("twelve")
    terminal.press("Enter")
    expect(terminal.page.get_by_role("alert")).to_contain_text("Bad seed 'twelve'")
    visitor.excuse(422)
    terminal.screen.click(force=True)
    terminal.enter("echo $((6 * 7))")
    terminal.shows("42")


def test_a_new_episode_takes_the_old_ones_slot_and_keeps_a_large_seed(new_visitor, start_server):
    terminal = new_visitor(start_server(max_episodes=1).url).play()
    terminal.page.get_by_label("Seed").fill(str(2**63 - 1))
    terminal.press("Enter")
    expect(terminal.page.locator("#status")).to_contain_text(f"seed {2**63 - 1}")


def test_a_closed_page_gives_up_its_slot_and_says_so_on_return(new_visitor, start_server):
    server = start_server(idle_limit_s=4)
    visitor = new_visitor(server.url)
    page = visitor.play().page
    page.goto("/docs")
    eventually(lambda: episodes(server.http) == 0)
    page.goto("/web")
    expect(page.get_by_role("alert")).to_contain_text("after 4 s of silence")
    visitor.excuse(404)


def test_the_token_opens_every_page(new_visitor, start_server):
    visitor = new_visitor(start_server(token="sesame").url, http_credentials={"username": "a", "password": "sesame"})
    page = visitor.open("/")
    page.get_by_role("button", name="Start").click()
    Terminal(page)
    expect(visitor.open("/dashboard").locator(".episode")).to_contain_text("T01")
    expect(visitor.open("/benchmarks").get_by_text("No runs yet")).to_be_visible()
    expect(visitor.open("/docs").get_by_text("POST /reset")).to_be_visible()


def test_a_line_that_is_turned_down_can_be_recalled_and_mended(visitor):
    terminal = visitor.play()
    terminal.enter("finish {}}")
    terminal.shows("one JSON object")
    visitor.excuse(422)
    terminal.press("ArrowUp", "Backspace", "Enter")
    expect(terminal.page.locator("#debrief")).to_contain_text("not solved")


def test_output_still_arrives_when_the_connection_breaks_mid_command(visitor):
    terminal = visitor.play()
    terminal.page.route("**/enter", lambda route: (route.fetch(), route.abort()))
    terminal.enter("echo $((6 * 7))")
    terminal.shows("42")
    terminal.shows("[44 left]")
    visitor.problems.remove("Failed to load resource: net::ERR_FAILED")


def test_the_debrief_tells_what_the_grader_tried(visitor):
    terminal = visitor.play("T06", mode="blind")
    terminal.enter("finish")
    tried = terminal.page.locator("#debrief section", has_text="What the grader tried").last
    expect(tried).to_contain_text(re.compile(r"After the reboot, the grader tried to log in over SSH .*: it worked"))
