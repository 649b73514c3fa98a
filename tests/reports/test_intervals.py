import math
import random
from statistics import fmean, stdev

import pytest

from arena.reports.intervals import estimate
from arena.runs.attempts import Case

UNIT = (0, 1)


def episodes(*tasks):
    return [
        (Case(str(task), seed, ""), value) for task, values in enumerate(tasks) for seed, value in enumerate(values)
    ]


@pytest.mark.parametrize(
    ("solved", "played", "clopper_pearson"),
    [
        (0, 1, (0, 0.975)),
        (0, 10, (0, 0.3085)),
        (5, 5, (0.4782, 1)),
        (3, 10, (0.0667, 0.6525)),
        (50, 100, (0.3983, 0.6017)),
    ],
)
def test_a_rate_on_one_task_gets_the_binomial_interval(solved, played, clopper_pearson):
    found = estimate(episodes([1] * solved + [0] * (played - solved)), UNIT)
    assert found.same_tasks == pytest.approx(clopper_pearson, abs=0.005)
    assert (found.mean, found.across_tasks) == (solved / played, None)


@pytest.mark.parametrize("value", [0, 0.5, 1])
def test_values_that_all_agree_claim_no_certainty(value):
    found = estimate(episodes(*[[value] * 25] * 12), UNIT)
    for (low, high), count in ((found.across_tasks, 12), (found.same_tasks, 300)):
        assert low <= value <= high
        assert high - low == pytest.approx(1 - 0.025 ** (1 / count), rel=0.03)


def test_more_seeds_of_the_same_outcomes_say_nothing_new_about_other_tasks():
    few, many = (estimate(episodes(*[[task % 2] * seeds for task in range(12)]), UNIT) for seeds in (1, 50))
    assert many.across_tasks == pytest.approx(few.across_tasks, abs=1e-4)
    assert many.same_tasks[0] > few.same_tasks[0] + 0.2


def test_a_large_sample_gets_about_the_usual_interval():
    rng = random.Random(0)
    values = [round(rng.random(), 1) for _ in range(2000)]
    low, high = estimate(episodes(values), UNIT).same_tasks
    assert high - low == pytest.approx(2 * 1.96 * stdev(values) / math.sqrt(2000), rel=0.05)


def test_the_order_of_episodes_changes_nothing():
    values = episodes([0.1, 0.7, 0.2], [0.9], [0.3, 0.3])
    assert estimate(values, UNIT) == estimate(values[::-1], UNIT)


STANDARD = [30, 30, 30, 30, 32, *[4] * 12]


@pytest.mark.parametrize(
    ("sizes", "mean", "spread"),
    [
        ([20] * 2, 0.5, 1),
        ([20] * 5, 0.1, 0.5),
        ([25] * 12, 0.5, 0.01),  # Each task is solved always or never.
        ([25] * 12, 0.95, 2),
        (STANDARD, 0.3, 0.5),
        ([8] * 30, 0.4, 2),
    ],
)
def test_intervals_cover_the_truth(sizes, mean, spread):
    """Each task draws its own solve rate. The lower `spread` is, the more the tasks differ."""
    rng = random.Random(1)
    trials, across, same, unclustered = 200, 0, 0, 0
    for _ in range(trials):
        rates = [rng.betavariate(mean * spread, (1 - mean) * spread) for _ in sizes]
        tasks = [[rng.random() < rate for _ in range(size)] for rate, size in zip(rates, sizes, strict=True)]
        found = estimate(episodes(*tasks), UNIT)
        across += found.across_tasks[0] <= mean <= found.across_tasks[1]
        same += found.same_tasks[0] <= fmean(rates, sizes) <= found.same_tasks[1]
        unclustered += found.same_tasks[0] <= mean <= found.same_tasks[1]
    assert min(across, same) >= 0.95 * trials
    assert unclustered < 0.92 * trials  # So these cases would catch an interval that ignored the clusters.


def test_equal_agents_rarely_seem_to_differ():
    rng = random.Random(2)
    alarms = 0
    for _ in range(300):
        changes = [(rng.random() < 0.4) - (rng.random() < 0.4) for _ in range(200)]
        low, high = estimate(episodes(changes), (-1, 1)).same_tasks
        alarms += not low <= 0 <= high
    assert 0 < alarms <= 0.05 * 300
