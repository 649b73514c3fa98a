"""The same replies, given to `inspect eval` and to `arena run`."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from arena.cli import app
from arena.runs.plan import make_plan, suite_plan
from arena.runs.reader import read_episodes
from tests.extras.inspect_ai.helpers import documented, inspect_here, only_log, oracle_calls, reply, shell
from tests.extras.training.support import arena

FINISH = ("finish", {})
MISTAKES = [
    reply(("fly", {})),
    reply(("run_command", {"cmd": "ls"})),
    reply(text="Let me think."),
    reply(("run_command", '{"command": "ls')),
    reply(shell("finish")),
]


class Script:
    """Knows episodes by the order in which they begin, so they must be played one at a time."""

    def __init__(self, plan, replies_for):
        self._episodes = iter([replies_for(number, reset) for number, reset in enumerate(plan)])

    def __call__(self, request):
        if len(request["messages"]) == 2:
            self._replies = iter(next(self._episodes))
        return next(self._replies, reply(FINISH))


def flawed_oracle(number, reset):
    calls = oracle_calls(reset)
    if reset.task_id.startswith("triage"):
        ((name, right),) = calls
        lenient = right | {"action": right["action"].upper()}  # Not in the schema's enum.
        return [[reply((name, lenient)), MISTAKES[0]][reset.seed]]
    if number == 3:
        return [reply(calls[0]), *MISTAKES]  # The fourth in a row ends it.
    kept = [calls, calls[1:], calls[:-1]][(number + number // 3) % 3]
    return [MISTAKES[number % 5], reply(shell("true"), shell("echo second")), *map(reply, kept)]


def arena_run(provider, plan, *options):
    provider.script, provider.requests = [Script(plan, flawed_oracle)], []
    model = [
        "--agent",
        "llm",
        "--native-tools",
        "--model",
        "m",
        "--api-url",
        provider.url,
        "--context-tokens",
        "900000",
    ]
    ran = CliRunner().invoke(app, ["run", *model, "--jobs", "1", "--out", "run.jsonl", *options])
    assert ran.exit_code == 0, ran.output
    return list(read_episodes(Path("run.jsonl"))), provider.requests


def assert_same_scores(log, records):
    assert log.status == "success", log.error
    scores = {sample.id: sample.scores["arena_grader"] for sample in log.samples}
    fields = {"score", "solved", "forfeited", "stop_reason", "breakdown"}
    assert {name: score.value | score.metadata for name, score in scores.items()} == {
        f"{record.task}-{record.seed}": record.model_dump(include=fields) | {"refused": bool(record.refusal)}
        for record in records
    }


def assert_converts_to(log, records):
    def fields(record):
        steps = {"__all__": {"command", "tool", "args", "forced", "exit_code", "reward", "prompt_tokens"}}
        kept = {"score", "solved", "stop_reason", "forfeited", "breakdown", "briefing", "prompt_tokens"}
        return record.model_dump(include=dict.fromkeys(kept, True) | {"steps": steps})

    arena("export", log.location, "--out", "converted.jsonl")
    converted = {each.name: fields(each) for each in read_episodes("converted.jsonl")}
    assert converted == {each.name: fields(each) for each in records}


def assert_same_prompts(ours, theirs):
    assert len(ours) == len(theirs)
    for one, other in zip(ours, theirs, strict=True):
        assert one["messages"][:2] == other["messages"][:2]
        assert offered(one) == offered(other)
        if (last := other["messages"][-1]["content"]).startswith("Nothing was run"):
            assert one["messages"][-1]["content"] == last


def offered(request):
    """Without the limits that Inspect leaves out, and its additions that say nothing."""
    dropped = "minItems maxItems minLength maxLength minimum exclusiveMinimum maximum pattern strict".split()

    def tidy(part):
        return {key: value for key, value in part.items() if key not in dropped and value not in (None, [])}

    return json.loads(json.dumps(request["tools"]), object_hook=tidy)


@pytest.mark.slow
def test_a_suite_scores_as_in_arena_run(provider):
    plan = suite_plan("quick")
    provider.script = [Script(plan, flawed_oracle)]
    command = [Path(sys.executable).with_name("inspect"), *documented("suite=quick"), "--max-samples", "1"]
    subprocess.run(command, check=True, timeout=300)
    log, ours = only_log(), provider.requests
    records, theirs = arena_run(provider, plan, "--suite", "quick")

    assert len(records) == 10 and len({record.score for record in records}) > 3
    assert {record.solved for record in records} == {True, False} == {record.forfeited for record in records}
    assert_same_scores(log, records)
    assert_same_prompts(ours, theirs)

    said = json.dumps(ours)
    assert "There is no tool 'fly'" in said and "<stdout>\\nsecond" in said
    assert not [secret for record in records for secret in (record.task, str(record.seed)) if secret in said]
    transcripts = [sample.messages[-1].text for sample in log.samples]
    assert not [text for text in transcripts if "score" in text or "reward" in text]

    for result in log.results.scores[:2]:
        values = [(record.task, getattr(record, result.name)) for record in records]
        by_task = [statistics.fmean(value for task, value in values if task == name) for name in plan.series]
        assert result.metrics["mean"].value == pytest.approx(statistics.fmean(by_task))
        assert result.metrics["task_stderr"].value == pytest.approx(statistics.stdev(by_task) / 5**0.5)
    assert [result.name for result in log.results.scores] == ["score", "solved", "refused", "forfeited"]


def test_the_other_tracks_score_as_in_arena_run(provider):
    tasks = ["soc-apt", "supply-chain", "triage-3"]
    plan = make_plan(tasks, "0-1", blind=True)
    provider.script = [Script(plan, flawed_oracle)]
    inspect_here(provider, [*documented("soc-apt"), "--max-samples", "1"])
    log, ours = only_log(), provider.requests
    records, theirs = arena_run(provider, plan, "--task-ids", ",".join(tasks), "--seeds", "0-1", "--blind")

    for task in tasks:
        assert len({record.score for record in records if record.task == task}) > 1
    assert_same_scores(log, records)
    assert_same_prompts(ours, theirs)
    assert_converts_to(log, records)
