"""95% intervals for the mean of bounded values. docs/reports.md explains the choice of method."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from arena.runs.attempts import Case

DRAWS = 8_000
HALVINGS = 20
TAIL = 0.025
DIGITS = 4

Interval = tuple[float, float]


class Estimate(BaseModel):
    mean: float
    episodes: int
    cases: int
    tasks: int
    across_tasks: Interval | None  # Clustered by task. One task says nothing about others.
    same_tasks: Interval  # For these tasks, on other seeds.


def case_means(values: Iterable[tuple[Case, float]]) -> dict[Case, float]:
    """A case's repeats are not independent of each other, so their mean counts as one value."""
    by_case: dict[Case, list[float]] = defaultdict(list)
    for case, value in values:
        by_case[case].append(value)
    return {case: fmean(repeats) for case, repeats in by_case.items()}


def mean_of(values: Iterable[tuple[Case, float]]) -> float:
    return round(fmean(case_means(values).values()), DIGITS)


def estimate(values: Sequence[tuple[Case, float]], bounds: Interval) -> Estimate:
    """From each episode's case and value. `bounds` are the least and the most that a value could have been."""
    means = case_means(values)
    by_task: dict[str, list[float]] = defaultdict(list)
    for case, value in means.items():
        by_task[case.task].append(value)
    clusters = [(fmean(group), len(group)) for group in by_task.values()]
    return Estimate(
        mean=mean_of(values),
        episodes=len(values),
        cases=len(means),
        tasks=len(clusters),
        across_tasks=interval(clusters, bounds) if len(clusters) > 1 else None,
        same_tasks=interval([(value, 1) for value in means.values()], bounds),
    )


def interval(clusters: Sequence[tuple[float, int]], bounds: Interval) -> Interval:
    """Gaffke's interval, from each cluster's mean and size.

    It is a Bayesian bootstrap with one more cluster, as large as the largest, which sits at the lower bound for the
    lower limit and at the upper bound for the upper one. That cluster stands for what the sample happened to miss,
    and so values that all agree still give an interval of some width.
    """
    rng = np.random.default_rng(0)  # The same episodes, in any order, always give the same figures.
    total, weight = np.zeros(DRAWS), np.zeros(DRAWS)
    for (mean, size), count in sorted(Counter(clusters).items()):
        drawn = size * rng.standard_gamma(count, DRAWS)  # The sum of `count` exponential weights.
        total += drawn * mean
        weight += drawn
    largest = max(size for _, size in clusters)

    def limit(bound: float, opposite: float) -> float:
        outer, inner = bound, opposite
        for _ in range(HALVINGS):
            middle = (outer + inner) / 2
            # The weight that the extra cluster needs to pull the mean past `middle`. The chance of it is known
            # exactly, which is far less noisy than drawing that weight too.
            needed = (total - middle * weight) / (largest * (middle - bound))
            outer, inner = (middle, inner) if np.exp(-needed.clip(0)).mean() < TAIL else (outer, middle)
        return round(outer, DIGITS)

    return limit(*bounds), limit(*reversed(bounds))
