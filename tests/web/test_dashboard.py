import shlex
import signal
import socket
import subprocess
from contextlib import contextmanager
from threading import Event

from playwright.sync_api import expect

from tests.cli.programs import INFERENCE
from tests.llm.provider import FINISH, command, error, provider
from tests.server.support import reset, run
from tests.web.support import AS_TEXT, HOSTILE, assert_accessible, assert_all_is_text

__all__ = ["provider"]


@contextmanager
def inference(*args):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*INFERENCE, "--port", str(port), *args], **pipes, text=True) as process:
        try:
            link = next(line.split()[-1] for line in process.stderr if f":{port}/dashboard" in line)
            yield f"http://127.0.0.1:{port}", link, process
        finally:
            process.kill()


def test_agents_on_every_route_are_shown_with_the_servers_load(visitor, server, http):
    page = visitor.open("/dashboard")
    reset(http, task_id="T02")
    client = server.client()
    client.reset(task_id="T03", seed=5, agent="my model")
    client.step({"command": "vim"})
    expect(page.get_by_role("link", name="T02, seed 0")).to_contain_text("HTTP client")
    card = page.get_by_role("link", name="T03, seed 5")
    expect(card).to_contain_text("my model1 refused · step 1 of 45")
    expect(card.get_by_role("img")).to_have_accessible_name("Reward so far: \u22120.10")
    expect(page.locator("#load")).to_contain_text("Running2Server slots2 of 64")
    client.close()
    expect(page.locator("#ended")).to_contain_text("T03, seed 5abandoned")
    expect(card.locator(".foot")).to_have_text("0.001")


def test_an_open_episode_shows_its_transcript_and_process_tree_as_text(visitor, http):
    reset(http, agent=HOSTILE)
    page = visitor.open("/dashboard")
    page.locator(".episode").press("Enter")
    quoted = shlex.quote(HOSTILE)
    run(http, f"echo {quoted}; (exec -a {quoted} python3 -c 'import signal; signal.pause()') &")
    expect(page.locator("#transcript .output").first).to_have_text(AS_TEXT)
    expect(page.locator("#transcript .command")).to_contain_text(AS_TEXT)
    expect(page.locator("#processes")).to_contain_text(f"└ {AS_TEXT} -c")
    expect(page.locator("#detail-title")).to_contain_text(AS_TEXT)
    assert_all_is_text(page)
    page.reload()
    expect(page.locator("#transcript .step")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    expect(page.locator(".episode")).to_be_focused()


def test_an_interactive_run_is_relayed_and_shown_on_the_dashboard(new_visitor):
    with inference("--interactive", "--task-ids", "T01", "--model", HOSTILE, "--out", "run.jsonl") as (
        url,
        link,
        process,
    ):
        visitor = new_visitor(url, key=None, permissions=["clipboard-read", "clipboard-write"])
        expect(visitor.open("/dashboard").get_by_text("needs the server's key")).to_be_visible()
        visitor.excuse(403)
        page = visitor.open(f"{link}#1")
        assert page.url == f"{url}/dashboard#1"
        expect(page.get_by_text("Copy this prompt into a new chat")).to_be_visible()
        page.get_by_role("button", name="Copy the prompt").press("Enter")
        expect(page.get_by_label("The model's reply")).to_be_focused()
        assert "ALERT" in page.evaluate("navigator.clipboard.readText()")
        page.keyboard.insert_text(command("echo $((6 * 7))", thought=HOSTILE))
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("Copy this prompt into the same chat")).to_be_visible()
        assert "42" in page.locator("[name=prompt]").input_value()
        expect(page.locator("#transcript .thought")).to_have_text(AS_TEXT)
        expect(page.locator(".episode")).to_contain_text(AS_TEXT)
        assert_all_is_text(page)
        expect(visitor.open("/benchmarks").locator(".league")).to_contain_text("run.jsonl")
        page.get_by_label("The model's reply").fill(FINISH)
        with page.expect_response("**/reply"):
            page.get_by_role("button", name="Send the reply").click()
        page.close()
        assert "[END] success=false steps=2" in process.communicate(timeout=120)[0]


def test_a_running_command_shows_and_an_interrupted_run_says_so(new_visitor):
    with inference("--interactive", "--task-ids", "T01", "--out", "run.jsonl") as (url, link, process):
        visitor = new_visitor(url, key=None)
        page = visitor.open(f"{link}#1")
        reply = page.get_by_label("The model's reply")
        expect(page.get_by_text("Copy this prompt")).to_be_visible()
        reply.fill("meant for this prompt")
        page.route("**/reply", lambda route: route.fulfill(status=422, json={"detail": "refused"}), times=1)
        reply.press("Control+Enter")
        expect(page.locator("#bridge-problem")).to_have_text("refused")
        visitor.excuse(422)
        other = visitor.open("/dashboard")
        expect(other.get_by_text("Copy this prompt")).to_be_visible()
        other.get_by_label("The model's reply").fill(command("sleep 999"))
        other.get_by_role("button", name="Send the reply").click()
        expect(page.locator(".episode .busy")).to_have_text("sleep 999")
        expect(page.locator("#detail-running")).to_have_text("runningsleep 999")
        assert (reply.input_value(), page.locator("#bridge-problem").text_content()) == ("", "")
        assert_accessible(page)
        process.send_signal(signal.SIGINT)
        expect(page.locator("#offline")).to_contain_text("The run was interrupted. 0 of 1 episodes are scored.")
        expect(page.locator("#detail-outcome")).to_contain_text("this episode is not saved")


def test_a_finished_run_keeps_its_transcripts_and_tells_each_kind_of_ending(new_visitor, provider, http):
    for name in ("another", "mine"):
        http.post("/env/evolve", json={"curriculum": name, "track": "soc"})
    watching = Event()
    provider.script = [lambda _: watching.wait(60) and command("true"), error(400, "Overloaded")]
    provider.script += [*["Hello."] * 4, FINISH]
    model = ("--model", "m", "--api-url", provider.url, "--out", "run.jsonl")
    with inference(*model, "--curriculum", "mine", "--seeds", "0-2") as (url, link, process):
        page = new_visitor(url, key=None).open(link)
        expect(page.locator("#running .episode")).to_have_count(1)
        watching.set()
        process.communicate(timeout=120)
    expect(page.locator("#offline")).to_contain_text("The run has finished. 2 of 3 episodes are scored, and 1 ended")
    expect(page.locator("#ended .chips")).to_have_text(["not solved", "not solvedforfeit", "error"])
    expect(page.locator("#ended .foot").last).to_have_text("\u2013")
    expect(page.get_by_label("Which curriculum")).to_have_text("mine")
    expect(page.locator("#curriculum .figures")).to_contain_text("Episodes2")
    for number, (ending, commands) in enumerate(
        [("Overloaded", ["true"]), ("forfeited", []), ("agent ended", ["finish"])], 1
    ):
        page.get_by_role("link", name=f"#{number} ").press("Enter")
        expect(page.locator("#detail-outcome")).to_contain_text(ending)
        expect(page.locator("#transcript .command")).to_have_text(commands)
    assert_accessible(page)


def test_a_run_that_dies_is_said_to_wherever_the_page_is_scrolled(new_visitor):
    with inference("--interactive", "--task-ids", "triage-1", "--out", "run.jsonl") as (url, link, _):
        visitor = new_visitor(url, key=None, viewport={"width": 390, "height": 400})
        page = visitor.open(link)
        page.locator(".episode").scroll_into_view_if_needed()
    expect(page.locator("#offline")).to_contain_text("did not say that it had ended")
    expect(page.locator("#offline")).to_be_in_viewport(ratio=1)
    page.close()
    visitor.problems[:] = [each for each in visitor.problems if "WebSocket connection" not in each]


def test_cards_stay_still_under_the_pointer_and_a_press_survives_news(visitor, http):
    first, second, _ = (reset(http, task_id="T02", seed=seed) for seed in range(3))
    page = visitor.open("/dashboard")
    card = page.get_by_role("link", name="T02, seed 1")
    place = card.bounding_box()
    page.mouse.move(place["x"] + 40, place["y"] + 20)
    page.mouse.down()
    http.post("/step", json={"tool": "finish", "episode_id": first})
    http.post("/step", json={"command": "id", "episode_id": second})
    expect(card).to_contain_text("step 1 of")
    expect(page.get_by_role("link", name="T02, seed 0")).to_contain_text("not solved")
    assert card.bounding_box() == place
    page.mouse.up()
    expect(page.locator("#detail-title")).to_contain_text("T02, seed 1")
    page.mouse.move(0, 0)
    expect(page.locator("#ended")).to_contain_text("T02, seed 0")
