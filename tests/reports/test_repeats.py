"""A case that is played several times counts once, and its repeats give pass@k and pass^k."""

import json
import random
from itertools import combinations
from pathlib import Path
from statistics import fmean

import pandas
import pytest

from arena.errors import BadInput
from arena.reports import compare, read_results, summarise
from arena.reports.intervals import estimate
from arena.reports.passes import passes, usual_ks
from arena.reports.results import Row
from arena.runs.attempts import Case
from arena.viewer.documents import encode, find_document
from arena.viewer.library import Library
from tests.extras.training.support import arena
from tests.viewer.samples import episode, save_repeats

UNEVEN = [[1, 1, 1], [0, 1, 0], [0, 0, 0], [1]]


def rows(cases):
    return [
        Row(Case("T01", seed, ""), "", {}, {"solved": solved}, {}, [])
        for seed, repeats in enumerate(cases)
        for solved in repeats
    ]


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_pass_at_k_and_pass_hat_k_average_over_every_choice_of_k_repeats(k):
    cases = [[1, 0, 0, 1, 0], [1] * 5, [0] * 5, [1, 1, 0, 1, 1], [0, 1]]
    found, enough = passes(rows(cases), [k])[k], [each for each in cases if len(each) >= k]
    for estimated, holds in ((found.pass_at_k, any), (found.pass_hat_k, all)):
        expected = fmean(fmean(map(holds, combinations(each, k))) for each in enough)
        assert (estimated.mean, estimated.cases) == (pytest.approx(expected, abs=1e-4), len(enough))


def test_many_repeats_give_a_short_table():
    assert (usual_ks(1), usual_ks(3), usual_ks(100)[8:]) == ([], [1, 2, 3], [9, 10, 16, 32, 64, 100])


def test_repeats_that_always_agree_narrow_no_interval():
    once, often = (summarise(read_results(save_repeats("a.jsonl", [[1] * n, [0] * n] * 4))) for n in (1, 10))
    assert often.overall["solved"].same_tasks == once.overall["solved"].same_tasks
    assert (often.overall["solved"].episodes, often.overall["solved"].cases, often.repeated) == (80, 8, [])


def test_intervals_cover_the_truth_when_cases_differ():
    """Each case draws its own solve rate from Beta(0.3, 0.3), whose second moment is 13/32."""
    rng, trials = random.Random(3), 100
    covered = {"solved": 0, "pass@2": 0, "pass^2": 0, "repeats taken for cases": 0}
    for _ in range(trials):
        played = rows(
            [rng.random() < rate for _ in range(8)] for rate in [rng.betavariate(0.3, 0.3) for _ in range(30)]
        )
        found = passes(played, [1, 2])
        naive = estimate([(Case("T01", at, ""), row.values["solved"]) for at, row in enumerate(played)], (0, 1))
        estimates = found[1].pass_at_k, found[2].pass_at_k, found[2].pass_hat_k, naive
        for name, each, truth in zip(covered, estimates, (0.5, 19 / 32, 13 / 32, 0.5), strict=True):
            covered[name] += each.same_tasks[0] <= truth <= each.same_tasks[1]
    assert covered.pop("repeats taken for cases") < 0.8 * trials
    assert min(covered.values()) >= 0.95 * trials


def test_the_viewer_and_the_terminal_weigh_each_case_the_same():
    path = save_repeats("a.jsonl", UNEVEN)
    report = json.loads(arena("report", path, "--json"))
    library = Library([path])
    [run] = json.loads(encode(find_document(library, ["index"])))["leagues"][0]["runs"]
    assert report["overall"]["solved"]["mean"] == run["solved_within"][-1] == run["tasks"]["T02"]["solved"] == 0.5833
    assert run["means"] == {measure: found["mean"] for measure, found in report["overall"].items()}
    assert (run["headline"]["solved"], run["passes"]) == (report["overall"]["solved"], report["passes"]["3"])
    technique, reported = find_document(library, ["techniques", "a.jsonl"])["T1496"], report["by_technique"]["T1496"]
    assert list(technique["interval"]) == reported["removed"]["same_tasks"]
    shown = arena("report", path)
    assert "pass@1 4 58.3" in shown and "pass@3 3 66.7" in shown and "pass^3 3 33.3" in shown


def test_runs_with_unlike_repeats_are_compared_and_ranked_by_case():
    a, b = save_repeats("a.jsonl", [[1, 1], [0, 1], [0, 0]]), save_repeats("b.jsonl", [[1], [0], [1]])
    found = compare(read_results(a), read_results(b))
    assert (found.pairs, found.means["solved"], found.solved_only_by, found.warnings) == (3, (0.5, 0.6667), (1, 1), [])
    ranking = arena("report", "runs")
    assert ranking.startswith("3 cases of T02") and "pass@2 66.7%, pass^2 33.3%" in ranking
    table = pandas.json_normalize(json.loads(arena("report", "runs", "--json")))
    assert table[["rank", "run", "solved.mean"]].to_numpy().tolist() == [[1, "b.jsonl", 0.6667], [2, "a.jsonl", 0.5]]
    assert table["passes.pass_at_k.mean"][1] == 0.6667


def test_a_repeat_that_the_run_never_planned_is_refused():
    path = save_repeats("a.jsonl", [[1, 1]])
    Path(path).write_text(f"{path.read_text()}{episode(repeat=3).model_dump_json()}\n")
    with pytest.raises(BadInput, match="T02 seed 0 repeat 3 has another number of repeats"):
        read_results(path)
