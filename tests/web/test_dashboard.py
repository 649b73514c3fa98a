import shlex
import socket
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.cli.programs import INFERENCE
from tests.llm.provider import FINISH, command
from tests.server.support import reset, run
from tests.web.support import AS_TEXT, HOSTILE, assert_all_is_text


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
    expect(page.locator("#ended")).to_contain_text("T03, seed 5left")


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


def test_a_runs_command_shows_while_it_is_still_running(new_visitor):
    with inference("--interactive", "--task-ids", "T01", "--out", "run.jsonl") as (url, link, _):
        page = new_visitor(url, key=None).open(link)
        page.get_by_label("The model's reply").fill(command("sleep 999"))
        page.get_by_role("button", name="Send the reply").click()
        expect(page.locator(".episode .busy")).to_have_text("sleep 999")
        page.close()
