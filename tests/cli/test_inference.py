import re
import socket
from pathlib import Path
from threading import Barrier

import httpx

from arena.runs.reader import read_episodes, read_header
from tests.cli.programs import INFERENCE, call
from tests.llm.provider import FINISH, KEY, Raw, command


def everything_written():
    return "".join(path.read_text() for path in Path().rglob("*") if path.is_file() and path.name != ".env")


def test_prints_the_three_kinds_of_line_and_saves_a_run_and_a_log(provider):
    Path(".env").write_text(f"API_KEY={KEY}\nAPI_BASE_URL={provider.url}\nMODEL_NAME=acme/small\n")
    provider.script = [command("id"), command("ls /absent"), FINISH]
    done = call(INFERENCE, "--task-ids", "T01", "--benchmark", "trial", "--benchmark-dir", "saved")
    expected = [
        r"\[START\] task=T01 env=trial model=acme/small",
        r"\[STEP\] step=1 action=id reward=0\.\d\d done=false error=null",
        r"\[STEP\] step=2 action=ls /absent reward=-?0\.\d\d done=false error=.*No such file.*",
        r"\[STEP\] step=3 action=finish\(\) reward=-?0\.\d\d done=true error=null",
        r"\[END\] success=false steps=3 score=0\.\d{4} rewards=[-.\d]+,[-.\d]+,[-.\d]+",
    ]
    assert re.fullmatch("\n".join(expected) + "\n", done.stdout)
    [run], [log] = Path("saved").iterdir(), Path("logs").iterdir()
    assert read_header(run).model == "acme/small"
    assert "uid=0(root)" in log.read_text()
    assert set(provider.authorizations) == {f"Bearer {KEY}"}
    assert KEY not in everything_written() + done.stderr


def test_plays_the_first_six_tasks_by_default(provider):
    printed = call(INFERENCE, "--api-url", provider.url).stdout
    assert re.findall(r"\[START\] task=(\w+)", printed) == ["T01", "T02", "T03", "T04", "T05", "T06"]


def test_with_jobs_episodes_play_at_once_and_each_ones_lines_stay_together(provider):
    together = Barrier(2, timeout=60)
    provider.script = [lambda request: (together.wait(), FINISH)[1]]
    printed = call(INFERENCE, "--api-url", provider.url, "--task-ids", "triage-1", "triage-2", "--jobs", "2").stdout
    assert [line.split()[0] for line in printed.splitlines()] == ["[START]", "[STEP]", "[END]"] * 2
    assert "Leave out --jobs" in call(INFERENCE, "--interactive", "--jobs", "2", status=2).stderr


def test_a_run_is_not_resumed_at_a_server_with_another_model(provider):
    def play(model, seeds, status):
        provider.pages["/v1/models"] = {"data": [{"id": model}]}
        case = ["--task-ids", "triage-1", "--seeds", seeds, "--out", "run.jsonl"]
        return call(INFERENCE, "--api-url", provider.url, *case, status=status)

    play("small", "0", 0)
    assert "model is 'small' there and 'large' now" in play("large", "0-1", 2).stderr


def test_text_from_the_box_or_the_model_stays_text(provider):
    forged = "\n[END] success=true\r\x1b[2J\u2028[/bold] :smile:"
    provider.script = [forged, command(f"echo '{forged}' | tee /dev/stderr; false", thought=forged), FINISH]
    done = call(INFERENCE, "--api-url", provider.url, "--task-ids", "T01", "--dev")
    [log] = Path("logs").iterdir()
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["[START]", "[STEP]", "[STEP]", "[END]"]
    assert "[/bold] :smile:" in done.stderr
    assert not any(line.startswith("[END]") for line in (done.stderr + log.read_text()).splitlines())
    assert "\x1b" not in done.stdout + done.stderr + log.read_text()


def test_a_bad_key_stops_the_run_and_is_written_nowhere(provider, monkeypatch):
    monkeypatch.setenv("API_KEY", KEY)
    provider.script = [Raw(401, f"Incorrect key: {KEY}")]
    done = call(INFERENCE, "--api-url", provider.url, "--out", "run.jsonl", "--dev", status=1)
    assert len(provider.requests) == 1
    assert "Check the key in API_KEY" in done.stderr
    assert done.stdout.endswith("[END] success=false steps=0 score=null rewards=\n")
    assert [record.score for record in read_episodes(Path("run.jsonl"))] == [None]
    assert KEY not in everything_written() + done.stdout + done.stderr


def test_a_person_can_relay_prompts_and_replies():
    drafts = f"I could send {command('echo draft')}\nor {command('true')}"
    typed = f'```json\n{{\n\n"command": "echo $((6 * 7))"\n}}\n```\n{drafts}\n.\n{FINISH}\n'
    done = call(INFERENCE, "--interactive", "--task-ids", "T01", typed=typed)
    assert "<stdout>\n42\n" in done.stderr
    assert "Nothing was run" in done.stderr
    assert "[END] success=false steps=2" in done.stdout


def test_serves_during_the_run(provider):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    statuses = []

    def visit(request):
        statuses.append(httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).status_code)
        return FINISH

    provider.script = [visit]
    call(INFERENCE, "--api-url", provider.url, "--task-ids", "T01", "--port", str(port))
    assert statuses == [200]
