import json
from importlib.metadata import version
from pathlib import Path

import pytest

from arena.errors import BadInput
from arena.records import EpisodeRecord, Header, Step
from arena.reports import compare, read_results, summarise
from arena.runs.plan import suite_plan
from tests.extras.training.support import arena
from tests.records import REPORT, threat

QUICK = suite_plan("quick")


def episode(task="hunt-easy", seed=0, score=0.5, threats=(("T1", False),), verdict=None, damaged=(), **fields):
    """Each threat is its techniques, with spaces between, and whether it was neutralised."""
    breakdown = {
        "threats": [threat(names.split(), gone) for names, gone in threats],
        "damaged": damaged,
        "report": REPORT if task.startswith("hunt") else None,
    }
    usual = {
        "mode": "blind",
        "max_steps": 45,
        "solved": score == 1,
        "stop_reason": "error" if score is None else "finished",
        "breakdown": breakdown,
        "steps": [Step(tool="finish", args={"verdict": verdict})],
    }
    return EpisodeRecord(task_id=task, seed=seed, score=score, **usual | fields)


def results(*records, suite=None, generators="1", tail="", name="run.jsonl", arena=None, planned=None, **settings):
    settings = {"mode": "blind", "max_steps": 45} | settings
    played = {term: settings[term] for term in ("mode", "max_steps") if settings[term]}
    records = [record.model_copy(update=played) for record in records]
    versions = {"arena": arena or version("threat-arena"), "generators": generators}
    header = Header(format=1, agent="a", suite=suite, planned=planned, settings=settings, versions=versions)
    path = Path(name)
    path.write_text("".join(f"{line.model_dump_json()}\n" for line in (header, *records)) + tail)
    return read_results(path)


def means(group):
    return {measure: (found.mean, found.episodes) for measure, found in group.items()}


def test_each_measure_counts_the_episodes_that_it_applies_to():
    refused = [Step(command="vim", security_violation="no")] * 3
    summary = summarise(
        results(
            episode("hunt-clean", 0, 0, threats=[], verdict=" Compromised"),
            episode("hunt-clean", 1, 1, threats=[], verdict="clean"),
            episode("hunt-clean", 2, 0, threats=[], damaged=["the service"]),
            episode("hunt-hard", 0, 0.25, verdict="clean", prompt_tokens=90, completion_tokens=10),
            episode("T02", 0, 1, threats=[("T1", True)], steps=refused),
            episode("T02", 1, None, prompt_tokens=7),
        )
    )
    assert means(summary.overall) == {
        "solved": (0.4, 5),
        "score": (0.45, 5),
        "removed": (0.5, 2),
        "no_verdict": (0.25, 4),
        "false_alarms": (0.5, 2),
        "called_clean": (1, 1),
        "collateral": (0.2, 5),
        "violations": (0.2, 5),
        "steps": (1.4, 5),
        "tokens": (100, 1),
    }
    assert (summary.scored, summary.errors, summary.coverage) == (5, 1, None)
    assert {level: group["solved"].mean for level, group in summary.by_level.items()} == {
        "easy": 1,
        "hard": 0,
        "clean": 0.3333,
    }


def test_a_technique_is_judged_by_its_own_threats():
    summary = summarise(results(episode(threats=[("T1 T2", True), ("T2 T3", False)])))
    assert {name: group["removed"].mean for name, group in summary.by_technique.items()} == {
        "T1": 1,
        "T2": 0.5,
        "T3": 0,
    }


def test_coverage_counts_only_the_suites_scored_episodes():
    records = [episode(reset.task_id, reset.seed) for reset in QUICK]
    whole = summarise(results(*records, suite=QUICK.suite))
    assert (whole.coverage, whole.warnings) == (1, [])
    failed = episode(records[0].task_id, records[0].seed, None)
    part = summarise(results(failed, *records[1:], episode(seed=5), suite=QUICK.suite, tail='{"task_id'))
    assert part.coverage == 0.9
    for warning, words in zip(part.warnings, ["cut short", "error", "outside that suite", "9 of the 10"], strict=True):
        assert words in warning


def test_a_run_with_nothing_scored_has_no_figures():
    assert summarise(results(episode(score=None))).overall == {}


def test_an_edited_file_is_explained():
    line = episode().model_dump_json().replace('"damaged":[]', '"damaged":3')
    with pytest.raises(BadInput, match=r"line 2.*breakdown\.damaged"):
        results(tail=f"{line}\n")


def test_of_two_attempts_at_a_case_the_one_that_began_first_counts():
    summary = summarise(results(episode(score=1, started="2026-01-02"), episode(score=0.25, started="2026-01-01")))
    assert (means(summary.overall)["score"], summary.repeated) == ((0.25, 1), ["hunt-easy seed 0"])


def test_pairing_finds_a_gain_that_the_separate_intervals_hide():
    first = results(*(episode(seed=seed, score=seed % 2 * 0.9) for seed in range(100)), episode(seed=100, score=1))
    second = results(*(episode(seed=seed, score=seed % 2 * 0.9 + 0.1) for seed in reversed(range(100))))
    assert summarise(first).overall["score"].same_tasks[1] > summarise(second).overall["score"].same_tasks[0]
    comparison = compare(first, second)
    assert (comparison.pairs, comparison.means["score"], comparison.solved_only_by) == (100, (0.45, 0.55), (0, 50))
    gain = comparison.overall["score"]
    assert 0 < gain.same_tasks[0] < gain.mean == 0.1
    assert comparison.warnings == ["First run: Episodes left out, as the other has not scored the same case: 1."]


@pytest.mark.parametrize(
    ("record", "terms", "advice"),
    [
        (episode(), {"mode": "coached"}, "mode is blind in the first run and coached"),
        (episode(), {"generators": "2"}, "generators version"),
        (episode(seed=1), {}, "in common"),
        (episode(score=None), {}, "in common"),
        (episode(scenario={"threats": []}), {}, "in common"),
    ],
)
def test_unlike_runs_are_not_compared(record, terms, advice):
    with pytest.raises(BadInput, match=advice):
        compare(results(episode()), results(record, **terms))


def test_another_step_budget_gets_a_warning():
    [warning] = compare(results(episode()), results(episode(), max_steps=5)).warnings
    assert "max_steps is 45" in warning


def test_every_difference_between_two_runs_is_named():
    first = results(episode(), max_tokens=64, temperature=0, attacker={"name": "llm", "model": "red"})
    second = results(episode(), max_tokens=280, temperature=1, attacker={"name": "llm", "model": "pink"}, reflect=True)
    comparison = compare(first, second)
    assert comparison.differences == {
        "max_tokens": (64, 280),
        "temperature": (0, 1),
        "attacker model": ("red", "pink"),
        "reflect": (None, True),
    }
    assert comparison.warnings[0] == "The max_tokens is 64 in the first run and 280 in the second."
    assert comparison.warnings[3:] == ["Only the second run has: reflect True."]


def test_modes_and_budgets_are_compared_by_the_episodes():
    def mixed(*records):
        return results(*records, mode=None, max_steps=None, generators="host 1, soc 2")

    hunt, coached = episode(), episode("T02", mode="coached")
    assert compare(mixed(hunt), results(hunt)).warnings == []
    comparison = compare(mixed(hunt, coached), results(hunt, coached))
    assert (comparison.pairs, comparison.differences) == (1, {"mode": ("coached", "blind")})
    with pytest.raises(BadInput, match="mode is coached in the first run and blind"):
        compare(mixed(coached), mixed(episode("T02")))


def test_an_agent_that_never_answers_has_no_rate_of_false_alarms():
    overall = summarise(results(episode("hunt-clean", threats=[]), episode("hunt-hard"))).overall
    assert overall["no_verdict"].mean == 1
    assert not overall.keys() & {"false_alarms", "called_clean"}


def test_a_report_says_why_the_first_unsolved_episodes_failed():
    results(episode(seed=99, score=1), *(episode(seed=seed) for seed in range(12)), name="a.jsonl")
    brief, full = arena("report", "a.jsonl"), arena("report", "a.jsonl", "--full")
    assert (brief.count("Still there"), full.count("Still there")) == (10, 12)
    assert "hunt-easy seed 9 Still there" in brief and "--full lists the other 2." in brief and "seed 99" not in full


def test_mishaps_stand_beside_every_mean():
    cases = [("hunt-easy", 0), ("hunt-easy", 1), ("hunt-easy", 2), ("hunt-hard", 0)]
    troubles = [{"refusal": "No."}, {"forfeited": True}, {"replays": ["400"]}, {"score": None}]
    results(*(episode(*case, **trouble) for case, trouble in zip(cases, troubles, strict=True)), name="a.jsonl")
    results(*(episode(*case) for case in cases), name="b.jsonl")
    counts = "Errors: 1. Refusals: 1. Forfeits: 1. Replayed: 1."
    alone = arena("report", "a.jsonl")
    assert counts in alone and "hard 0 0 - - - (1 error)" in alone and "(1 refusal, 1 forfeit, 1" in alone
    both = arena("report", "a.jsonl", "b.jsonl")
    assert f"in a.jsonl {counts}" in both and "in b.jsonl Errors: 0." in both and "(A: 1 error)" in both
    assert "(1 error, 1 refusal, 1" in arena("report", ".")
    mishaps = json.loads(arena("report", "a.jsonl", "--json"))["mishaps"]
    assert mishaps["by_task"]["hunt-easy"] == {"errors": 0, "refusals": 1, "forfeits": 1, "replayed": 1}


@pytest.mark.parametrize(
    ("header", "advice"),
    [({"planned": 10}, "this file as --out"), ({}, "send the server more resets"), ({"arena": "0.1.0"}, "0.1.0")],
)
def test_an_unfinished_suite_gets_advice_that_can_be_followed(header, advice):
    [warning] = summarise(results(episode(seed=10**9), suite=QUICK.suite, **header)).warnings
    assert advice in warning
