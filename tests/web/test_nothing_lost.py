"""No slip, reload, second tab or absence costs a person their episode or their report."""

from playwright.sync_api import expect

from tests.server.support import episodes, reset
from tests.waiting import eventually
from tests.web.support import Terminal, assert_accessible


def choose_seed(page, seed):
    page.get_by_text("New episode").click()
    page.get_by_label("Seed").fill(seed)
    page.keyboard.press("Enter")


def test_stray_keys_end_nothing(visitor):
    terminal = visitor.play()
    page = terminal.page
    terminal.press("Control+d")
    terminal.enter("exit")
    expect(page.get_by_role("button", name="Keep working")).to_be_focused()
    terminal.press("Enter", "Shift+Tab", "Shift+Tab")
    page.get_by_role("button", name="Finish").focus()
    terminal.press("Space", "Space")
    expect(page.get_by_role("dialog")).to_be_hidden()
    choose_seed(page, "twelve")
    page.get_by_role("button", name="Give it up").click()
    expect(page.get_by_role("alert")).to_contain_text("Bad seed 'twelve'")
    visitor.excuse(422)
    page.get_by_label("Terminal input").focus()
    terminal.enter("echo $((6 * 7))")
    terminal.shows("42")
    terminal.has_left(44)
    terminal.press("Shift+Tab")
    expect(page.get_by_label("Terminal input")).not_to_be_focused()


def test_a_new_episode_takes_the_old_ones_slot_once_that_is_given_up(new_visitor, start_server):
    page = new_visitor(start_server(max_episodes=1).url).play().page
    choose_seed(page, str(2**63 - 1))
    page.get_by_role("button", name="Give it up").click()
    expect(page.locator("#status")).to_contain_text(f"seed {2**63 - 1}")


def test_a_second_tab_shares_the_episode_and_starts_another_without_ending_it(visitor):
    first = visitor.play()
    first.enter("echo $((6 * 7))")
    first.has_left(44)
    page = visitor.open("/web")
    page.get_by_role("button", name="Resume: T04").click()
    second = Terminal(page)
    second.shows("42")
    second.enter("echo $((6 * 8))")
    first.shows("48")
    choose_seed(page, "5")
    expect(page.locator("#status")).to_contain_text("seed 5")
    first.enter("echo $((6 * 9))")
    first.shows("54")


def test_a_dropped_connection_is_made_again_with_what_was_printed_meanwhile(visitor):
    routes = []
    visitor.context.route_web_socket("**/live", lambda route: (routes.append(route), route.connect_to_server()))
    terminal = visitor.play()
    terminal.enter("sleep 1; echo $((6 * 7))")
    expect(terminal.page.get_by_role("button", name="Stop the command")).to_be_visible()
    routes[0].close()
    terminal.shows("42")
    terminal.has_left(44)
    assert (len(routes), terminal.screen.text_content().count("sleep 1")) == (2, 1)


def test_an_absence_outlasts_an_agents_idle_limit_and_keeps_the_report(new_visitor, start_server):
    server = start_server(idle_limit_s=1)
    visitor = new_visitor(server.url)
    page = visitor.play("hunt-clean").page
    expect(page.get_by_text("kept for 4 hours")).to_be_visible()
    page.get_by_role("button", name="Finish").click()
    page.get_by_role("radio", name="Clean").check()
    page.get_by_label("Findings").fill("/half/written")
    assert_accessible(page)
    page.close()
    reset(server.http)
    eventually(lambda: episodes(server.http) == 1)
    page = visitor.open("/web")
    page.get_by_role("button", name="Resume: A blind episode").click()
    page.get_by_role("button", name="Finish").click()
    expect(page.get_by_label("Findings")).to_have_value("/half/written")
    expect(page.get_by_role("radio", name="Clean")).to_be_checked()


def test_an_episode_that_is_left_too_long_gives_up_its_slot_even_during_a_command(new_visitor, start_server):
    server = start_server(away_limit_s=4)
    terminal = new_visitor(server.url).play()
    terminal.enter("top")
    terminal.shows("PID")
    terminal.page.goto("/docs")
    eventually(lambda: episodes(server.http) == 0)
    terminal.page.goto("/web")
    expect(terminal.page.get_by_role("alert")).to_contain_text("after 4 s of silence")


def test_the_last_step_is_kept_for_the_report_and_the_case_can_be_played_again(visitor):
    terminal = visitor.play("soc-phishing")
    page = terminal.page
    terminal.paste("true\n" * 19 + "echo $((6 * 7))")
    terminal.press("Enter")
    terminal.shows("this was not run")
    expect(page.locator("#guidance")).to_contain_text("kept for your report")
    terminal.enter('submit_report {"summary": "Late."}')
    expect(page.get_by_label("Debrief")).to_be_visible()
    assert "42" not in terminal.screen.text_content()
    page.get_by_role("button", name="Play this case again").click()
    terminal.has_left(20)
    expect(page.get_by_label("Debrief")).to_be_hidden()
