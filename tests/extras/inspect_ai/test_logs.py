"""From a log of Inspect's to a run file. test_parity.py holds converted episodes to those of `arena run`."""

import re
import shlex
from pathlib import Path

import pytest
from inspect_ai import Task
from inspect_ai import eval as inspect_eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelCost, ModelInfo, set_model_info
from inspect_ai.solver import generate

from arena.runs.reader import read_episodes, read_header
from arena.wire import Reset
from tests.extras.inspect_ai.helpers import COMMANDS, MODEL, documented, inspect_here, oracle_calls, reply, shell
from tests.extras.training.support import arena
from tests.llm.provider import Raw

DETAILS = {
    "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
    "completion_tokens_details": {"reasoning_tokens": 7},
}
ANSWER = oracle_calls(Reset(task_id="triage-1", seed=0))[0]


def converted(provider, task_args, model=MODEL, **options):
    (log,) = inspect_eval(
        "arena/defend", task_args=task_args, model=model, model_base_url=provider.url, max_retries=0, **options
    )
    arena("export", log.location, "--out", "run.jsonl")
    return list(read_episodes("run.jsonl"))


def test_the_manuals_log_is_reported_and_replayed_with_epochs_as_repeats(provider):
    provider.script = [reply(ANSWER, text="Plain enough.", **DETAILS)]
    inspect_here(provider, documented("--epochs"))
    (log,) = map(str, Path("logs").glob("*.eval"))
    lines = re.findall(r"^arena (.*)", COMMANDS.replace("logs/*.eval", log), re.MULTILINE)
    _, report, replay = (arena(*shlex.split(line)) for line in lines)
    assert "llama3.1 (model through Inspect), no suite, 2 repeats" in report and "pass^2 3" in report
    assert "Coverage of the plan: 100.00%" in report and "6 of 6 episodes confirmed" in replay
    for record in read_episodes("runs/llama.jsonl"):
        [step] = record.steps
        assert (step.thought, step.model) == ("Plain enough.", "llama3.1") and "submit_triage({" in step.reply
        for part in (record, step):
            tokens = part.prompt_tokens, part.cached_tokens, part.completion_tokens, part.reasoning_tokens
            assert (tokens, part.cost) == ((100, 60, 10, 7), pytest.approx(288e-6))
    assert "Convert it with `arena export" in arena("report", log, status=2)


def test_a_suite_joins_the_league_of_arena_runs(provider):
    provider.script = [reply(ANSWER)]
    converted(provider, {"suite": "triage"}, limit=2)
    said = arena("run", "--suite", "triage", "--out", "playbook.jsonl").partition("Suite triage v1")[2]
    assert "playbook.jsonl" in said and "run.jsonl: Only 2 of the 200 episodes of triage v1 are scored. Play" in said


def test_any_solver_gives_each_step_its_reply_and_inspects_own_cost(provider):
    model, cost = "openai-api/local/priced", ModelCost(input=1e4, output=0, input_cache_write=0, input_cache_read=0)
    set_model_info(model, ModelInfo(cost=cost))
    first = reply(shell("echo a"), shell("echo b"), text="Long" + "." * 200)
    provider.script = [first, reply(("finish", {}), text="Half a pair: \ud800", prompt_tokens=300, total_tokens=310)]
    options = {"solver": generate(), "log_format": "json", "temperature": 0.5, "message_limit": 50}
    [record] = converted(provider, {"task_ids": "T01", "seeds": 0}, model, **options)
    assert [(step.cost, step.thought[:4]) for step in record.steps] == [(1, "Long"), (None, ""), (3, "Half")]
    assert record.cost == 4 and record.steps[0].thought.endswith("." * 200)
    settings = read_header(Path("run.jsonl")).settings
    assert (settings["temperature"], settings["message_limit"], settings["solver"]) == (0.5, 50, "generate")


def test_a_sample_that_failed_is_an_error_and_one_that_was_retried_says_so(provider):
    provider.script = [Raw(401), Raw(401), Raw(401), reply(ANSWER)]
    options = {"retry_on_error": 1, "fail_on_error": False, "score_on_error": True, "max_samples": 1}
    records = converted(provider, {"task_ids": "triage-1", "seeds": "0-1"}, **options)
    assert sorted((each.score is None, len(each.replays)) for each in records) == [(False, 1), (True, 1)]
    assert "Errors: 1. Refusals: 0. Forfeits: 0. Replayed: 1." in arena("report", "run.jsonl")


def test_what_is_no_log_of_ours_is_refused_and_nothing_is_written(provider):
    provider.script = [reply(text="Hello.")]
    (other,) = inspect_eval(Task([Sample("Hello.")]), model=MODEL, model_base_url=provider.url)
    Path("cut.eval").write_bytes(Path(other.location).read_bytes()[:200])
    Path("other.json").write_text("{}")
    for file, said in ((other.location, "holds no episodes of ours"), ("cut.eval", "Cannot"), ("other.json", "Cannot")):
        assert said in arena("export", file, "--out", "run.jsonl", status=2)
    assert "Convert it alone" in arena("export", "cut.eval", "--unsolved", "--out", "run.jsonl", status=2)
    assert list(Path().glob("run.jsonl*")) == []
