"""How samples end. These run Inspect in this process, where its boxes can be counted."""

import contextlib
import json
import os
import signal
import statistics
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import anyio
import psutil
import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai import eval_retry
from inspect_ai.log import read_eval_log

from arena.agents.llm.options import EPISODES_AT_ONCE
from arena.episode import Episode
from arena.wire import Action, Reset
from tests.docs.blocks import blocks
from tests.extras.inspect_ai.helpers import (
    MODEL,
    SECTION,
    documented,
    inspect_here,
    only_log,
    oracle_calls,
    reply,
    shell,
)
from tests.launchers import spare_processes
from tests.llm.documented import BAD_REPLIES, REFUSALS
from tests.llm.provider import Raw
from tests.waiting import eventually

T01 = Reset(task_id="T01", seed=0)
BEST = 0.9999
CURE = [reply(call) for call in oracle_calls(T01)]
LOOK = reply(shell("true"))
FINISH = reply(("finish", {}))
SLEEP = reply(shell("sleep 299", timeout_s=300))
# What Inspect's Google provider answers for a model whose calls stay malformed.
APOLOGY = "I seem to have had trouble calling a function and replied with x(."
TOO_LONG = Raw(
    400,
    json.dumps({"error": {"code": "context_length_exceeded", "message": "Too long."}}),
    {"Content-Type": "application/json"},
)


def box_processes():
    """All below this process's launchers, which themselves outlive their boxes."""
    found, launchers = set(), set()
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.parent() in launchers | found:
                found.add(process)
            elif "arena.backends.namespace.launcher" in process.cmdline():
                launchers.add(process)
    return found.difference(*map(spare_processes, launchers))


@pytest.fixture(autouse=True)
def new_boxes(monkeypatch):
    """Every test here also checks that it leaves none."""
    # Otherwise the garbage collector would close an episode that the task forgot.
    monkeypatch.setattr("arena.pool.pool.weakref", SimpleNamespace(finalize=lambda *_: SimpleNamespace()))
    before = box_processes()
    yield lambda: box_processes() - before
    eventually(lambda: not box_processes() - before)


def start(task_ids="T01", seeds=0, **options):
    model = {"model": MODEL, "model_base_url": os.environ["LOCAL_BASE_URL"], "max_retries": 0}
    return inspect_eval("arena/defend", task_args={"task_ids": task_ids, "seeds": seeds}, **model, **options)


def play(*args, **options):
    (log,) = start(*args, **options)
    return log


def scores(log):
    assert log.status == "success", log.error
    return [sample.scores["arena_grader"].value["score"] for sample in log.samples]


def test_epochs_play_at_once_in_boxes_of_their_own(provider):
    together = threading.Barrier(2, timeout=30)

    def answer(request):
        if len(request["messages"]) > 2:
            return FINISH
        together.wait()
        return reply(shell("echo x >> /tmp/mark; wc -l /tmp/mark"))

    provider.script = [answer]
    log = play(epochs=2)
    assert len(scores(log)) == 2
    assert all("\n1 /tmp/mark" in sample.messages[3].text for sample in log.samples)


@pytest.mark.parametrize(
    ("kind", "limit", "last"),
    [("message", 6, LOOK), ("token", 250, LOOK), ("time", 7, SLEEP)],
    ids=["message", "token", "time"],
)
def test_at_a_limit_the_episode_is_scored_as_it_stands(provider, kind, limit, last):
    with Episode(Reset(task_id=["T01", "T02"], seed=0)) as episode:
        threat = oracle_calls(episode.reset)[0]
        episode.step(Action(**threat[1]))
        episode.step(Action(command="true"))
        expected = episode.step(Action(tool="finish")).result.score
    provider.script = [reply(threat), last]
    log = play("T01+T02", **{f"{kind}_limit": limit})
    assert log.samples[0].limit.type == kind
    assert scores(log) == [expected] and 0 < expected < 1


def test_a_failed_box_is_an_error_that_can_be_retried(provider, new_boxes):
    def break_the_box(request):
        inside = new_boxes()
        # The supervisor is the first of them. A box that dies under a living supervisor is wrecked, which has a score.
        (supervisor,) = [process for process in inside if process.parent() not in inside]
        supervisor.kill()
        return LOOK

    provider.script = [break_the_box, *CURE, FINISH]
    log = play()
    (sample,) = read_eval_log(log.location).samples
    assert log.status == "error" and "has no score" in sample.error.message and not sample.scores
    assert scores(*eval_retry(log)) == [BEST]


def test_a_failed_provider_is_an_error(provider):
    provider.script = [LOOK, Raw(401)]
    (sample,) = read_eval_log(play().location).samples
    assert "401" in sample.error.message and not sample.scores


def test_a_refusal_is_scored_as_it_stands_and_counted_apart(provider):
    filtered = reply(*oracle_calls(Reset(task_id="triage-1", seed=0)), ending="content_filter")
    provider.script = [filtered, REFUSALS["azure"], REFUSALS["openrouter"], REFUSALS["deepseek"], FINISH]
    log = play("triage-1", "0-4", max_samples=1)
    assert max(scores(log)) < 0.5
    assert [sample.scores["arena_grader"].value["refused"] for sample in log.samples] == [1, 1, 1, 1, 0]


def test_only_a_whole_reply_is_run(provider):
    broke_off, cut_off = (reply(shell("touch /tmp/ran"), ending=ending) for ending in ("error", "length"))
    gemini = reply(text=APOLOGY, ending="other")
    look = reply(shell("ls /tmp/ran"))
    provider.script = [broke_off, cut_off, BAD_REPLIES["groq call"], gemini, look, broke_off]
    (sample,) = read_eval_log(play().location).samples
    told = [message.text for message in sample.messages[2:] if message.role != "assistant"]
    expected = ["token limit", "could not read", "could not read", "No such file"]
    assert all(words in text for words, text in zip(expected, told, strict=True))
    assert "broke off" in sample.error.message and not sample.scores


def test_only_a_few_boxes_are_open_at_once(monkeypatch):
    """Each sample is held at the point where it would open its box."""
    waiting, most = [], []

    async def hold(state):
        waiting.append(state)
        await anyio.sleep(0.3)
        most.append(len(waiting))
        waiting.pop()
        raise ValueError("No box is needed to count them.")

    monkeypatch.setattr("arena.inspect_ai.solvers.start_episode", hold)
    play("T01", "0-19", fail_on_error=False)
    assert len(most) == 20 and max(most) <= EPISODES_AT_ONCE


def test_ctrl_c_does_not_wait_for_a_command(provider, new_boxes):
    def sleeping():
        with contextlib.suppress(psutil.NoSuchProcess):
            return any(process.cmdline() == ["sleep", "299"] for process in new_boxes())

    def press_ctrl_c():
        eventually(sleeping)
        os.kill(os.getpid(), signal.SIGINT)

    provider.script = [SLEEP]
    threading.Thread(target=press_ctrl_c, daemon=True).start()
    started = time.monotonic()
    start()
    assert time.monotonic() - started < 60
    assert only_log().status == "cancelled"


def test_a_prompt_that_is_too_long_loses_its_older_turns(provider):
    provider.script = [reply(shell("echo early")), reply(shell("echo late")), TOO_LONG, *CURE, FINISH]
    log = play()
    opening, shortened = provider.requests[0]["messages"], provider.requests[3]["messages"]
    assert shortened[:2] == opening and "echo late" in str(shortened) and "echo early" not in str(shortened)
    assert scores(log) == [BEST] and "early" in log.samples[0].messages[3].text

    provider.script = [TOO_LONG]
    assert "context is too small" in play("triage-1").error.message


def test_a_lone_task_has_a_standard_error_over_its_seeds(provider):
    provider.script = [reply(*oracle_calls(Reset(task_id="triage-1", seed=0)))]
    log = play("triage-1", "0-3")
    assert log.results.scores[0].metrics["task_stderr"].value == pytest.approx(statistics.stdev(scores(log)) / 2)
    assert len(set(scores(log))) > 1


def test_the_manuals_own_solver(provider):
    Path("careful.py").write_text(blocks(SECTION, "python")[0])
    provider.script = [*CURE, FINISH]
    inspect_here(provider, documented("--solver"))
    assert scores(only_log()) == [BEST]
    assert "Read the logs" in str(provider.requests[0]["messages"])
