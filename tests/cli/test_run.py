import re
import signal
import subprocess
from pathlib import Path
from threading import Barrier, Event, Semaphore, get_ident

import pytest

from arena.runs.reader import read_episodes
from tests.cli.programs import ARENA, call
from tests.llm.provider import FINISH


def test_prints_a_table_and_saves_the_run():
    done = call(ARENA, "run", "--agent", "oracle", "--task-ids", "T01", "t02,T03", "--seeds", "4", "--blind")
    assert re.search(r"All +3/3 +0\.9999", done.stdout)
    [path] = Path("runs").iterdir()
    assert str(path) in done.stdout
    assert {(record.task_id, record.seed, record.mode) for record in read_episodes(path)} == {
        (task, 4, "blind") for task in ("T01", "T02", "T03")
    }


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (["--task-ids", "T99"], "T99"),
        (["--seeds", "9-0"], "0-9"),
        (["--suite", "large"], "standard"),
        (["--suite", "quick", "--seeds", "1", "--max-steps", "9"], "Leave out --seeds and --max-steps"),
        (["--agent", "robot"], "playbook"),
        (["--max-steps", "0"], "max_steps"),
        (["--model", "m"], "--agent llm"),
        (["--agent", "llm"], "HF_TOKEN"),
        (["--agent", "llm", "--hf", "--ollama"], "one of"),
        (["--agent", "llm", "--max-tokens", "40000"], "--context-tokens"),
        (["--out", "."], "not a regular file"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(args, advice):
    assert advice in call(ARENA, "run", *args, status=2).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("how", "jobs"), [pytest.param(signal.SIGINT, 1, marks=pytest.mark.slow), (signal.SIGINT, 2), (signal.SIGKILL, 2)]
)
def test_resumes_after_being_stopped_while_the_model_thinks(provider, how, jobs):
    thinking, released = Semaphore(0), Event()

    def think(request):
        thinking.release()
        released.wait()
        return FINISH

    provider.script = [FINISH, FINISH, think]
    args = ["run", "--agent", "llm", "--api-url", provider.url, "--task-ids", "T01", "--seeds", "0-4"]
    args += ["--jobs", str(jobs), "--out", "run.jsonl"]
    with subprocess.Popen([*ARENA, *args], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert all(thinking.acquire(timeout=300) for _ in range(jobs))
            process.send_signal(how)
            printed, _ = process.communicate(timeout=120)
        finally:
            process.kill()
            released.set()
    if how == signal.SIGINT:
        assert process.returncode == 130
        assert "2 of 5 episodes" in printed
        assert "--out run.jsonl" in printed
    before = Path("run.jsonl").read_text()

    assert "3 episodes to play" in call(ARENA, *args).stderr
    assert Path("run.jsonl").read_text().startswith(before)
    assert sorted(record.seed for record in read_episodes(Path("run.jsonl"))) == [0, 1, 2, 3, 4]


def test_jobs_is_the_number_of_model_requests_in_flight(provider):
    in_flight, counts, everyone = set(), [], Barrier(3, timeout=120)

    def think(request):
        in_flight.add(get_ident())
        counts.append(len(in_flight))
        everyone.wait()
        in_flight.remove(get_ident())
        return FINISH

    provider.script = [think]
    call(ARENA, "run", "--agent", "llm", "--api-url", provider.url, "--task-ids", "T01", "--seeds", "0-5", "--jobs=3")
    assert (max(counts), len(counts)) == (3, 6)
