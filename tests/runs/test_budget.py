"""Repeats, cost, `--max-cost` and `--dry-run`, through the command line and from Python."""

from itertools import count
from pathlib import Path

import pytest

import arena as api
from arena import Action, Turn
from arena.errors import BadInput
from arena.runs.reader import read_episodes, read_header
from tests.extras.training.support import arena
from tests.llm.provider import FINISH, Raw, command, completion

RUN = Path("run.jsonl")
CASES = ["--task-ids", "triage-1", "--seeds", "0-2", "--out", RUN]
ANSWER = Action(tool="submit_triage", args={"action": "monitor", "cited_log_id": "L1"})
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 100,
    "prompt_tokens_details": {"cached_tokens": 600},
    "completion_tokens_details": {"reasoning_tokens": 70},
}


class Spender:
    def act(self, observation):
        return Turn(ANSWER, cost=0.1)


def played():
    return sorted((record.seed, record.repeat) for record in read_episodes(RUN))


def test_repeats_are_one_run_that_resumes_and_can_be_given_more():
    calls = count()

    def flaky():
        agent = Spender()
        if next(calls) == 4:
            agent.act = lambda observation: 1 / 0
        return agent

    options = {"name": "flaky", "task_ids": "triage-1", "seeds": "0-2", "out": RUN, "jobs": 1}
    assert api.run(flaky, repeats=2, **options).summary.coverage == 5 / 6
    summary = api.run(flaky, repeats=3, **options).summary
    assert played() == [(seed, repeat) for seed in range(3) for repeat in (1, 2, 3)]
    assert [record.name for record in read_episodes(RUN) if record.replays] == ["triage-1 seed 1 repeat 2"]
    assert (next(calls), summary.coverage, summary.repeated, list(summary.passes)) == (10, 1, [], [1, 2, 3])
    assert (read_header(RUN).planned, read_header(RUN).repeats) == (9, 3)
    assert "9 of 9 episodes confirmed" in arena("replay", RUN)
    with pytest.raises(BadInput, match="Resume it with --repeats 3 or more"):
        api.run(flaky, **options)


def test_a_price_gives_the_cost_and_a_limit_stops_the_run_until_it_is_raised(provider):
    provider.script = [completion(ANSWER.model_dump_json(exclude_defaults=True), usage=USAGE)]
    run = ["run", "--agent", "llm", "--api-url", provider.url, "--model", "m", *CASES, "--repeats", "2"]
    run += ["--price", "100,400,10"]
    for _ in range(2):  # Eight episodes could start at once, and the second time none may.
        said = arena(*run, "--max-cost", "0.2")
        assert "Stopped at --max-cost 0.2. The file has cost $0.2580. 3 of 6 episodes are scored" in said
        assert len(provider.requests) == 3
    assert "Tokens: 3,000 in (1,800 cached), 300 out (210 reasoning). Cost: $0.2580." in said
    assert played() == [(0, 1), (1, 1), (2, 1)]
    assert "Saved in run.jsonl" in arena(*run, "--max-cost", "1")
    parts = [part for record in read_episodes(RUN) for part in (record, *record.steps)]
    assert [(each.cached_tokens, each.reasoning_tokens, each.cost) for each in parts] == [(600, 70, 0.086)] * 12


def test_what_an_error_cost_counts_against_the_limit(provider):
    paid = {"prompt_tokens": 1, "cost": 1}
    provider.script = [completion(command("id"), usage=paid), Raw(400, "{}"), completion(FINISH, usage=paid)]
    run = ["run", "--agent", "llm", "--api-url", provider.url, "--model", "m", "--task-ids", "T01", "--out", RUN]
    arena(*run, "--max-cost", "1", status=1)
    for _ in range(2):
        assert "The file has cost $2.0000." in arena(*run, "--max-cost", "2")
    assert [(each.cost, each.replays_cost) for each in read_episodes(RUN)] == [(1, 1)]


def test_a_limit_that_cannot_be_kept_stops_the_run_at_once(provider):
    run = ["run", "--agent", "llm", "--api-url", provider.url, "--model", "m", *CASES, "--max-cost", "0.2"]
    for _ in range(2):
        assert "Add --price IN,OUT" in arena(*run, status=2)
    assert len(provider.requests) == 1
    said = arena(*run, "--price", "1000,0")
    assert "The file has cost $0.2000. 2 of 3" in said and "no cost, which that leaves out: 1." in said


def test_a_dry_run_plays_and_writes_nothing(provider, capsys):
    model = ["--agent", "llm", "--api-url", provider.url, "--model", "m"]
    said = arena("run", *model, "--suite", "standard", "--repeats", "3", "--dry-run", "--log-steps")
    assert "hunt-clean 1000000000-1000000031 blind 45 3 96" in said
    assert "m: 600 episodes of the suite standard v2 would be played into runs/" in said
    assert (provider.requests, list(Path().iterdir())) == ([], [])
    options = {"task_ids": "triage-1", "seeds": range(20), "out": RUN}
    assert api.run(Spender, dry_run=True, **options).summary.run.planned == 20
    assert api.run(Spender, max_cost=1, **options).summary.scored == 10
    before = RUN.read_bytes()
    api.run(Spender, repeats=2, dry_run=True, **options)
    said = " ".join(capsys.readouterr().out.split())
    assert "30 episodes would be played into run.jsonl. 10 more" in said and "the rest costs $3.0000" in said
    assert "holds a different run" in arena("run", *CASES, "--dry-run", status=2)
    assert RUN.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ("--repeats 0", "from 1 to 1,000"),
        ("--repeats 2 --task-ids evolved", "give more seeds"),
        ("--price 3", "IN,OUT or IN,OUT,CACHED"),
        ("--price nan,1", "IN,OUT or IN,OUT,CACHED"),
        ("--price 3,0.3,15", "Its order is IN,OUT,CACHED"),
        ("--max-cost 0", "more than 0"),
        ("--max-cost nan", "more than 0"),
    ],
)
def test_a_bad_option_names_its_fix_and_writes_nothing(options, fix):
    assert fix in arena("run", *options.split(), status=2)
    assert list(Path().iterdir()) == []
