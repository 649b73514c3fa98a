"""The plots of a training run."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arena.figures import png
from arena.reports.classes import Classes
from arena.training.rollout import Rollout

PANELS_ACROSS = 4


def draw_training(log: list[dict[str, Any]], rollouts: Sequence[Rollout], classes: Classes | None) -> dict[str, bytes]:
    """PNG images by file name, of those that the run has figures for."""
    images = {"loss.png": png(7, 3.5, partial(_loss, log))}
    if rollouts:
        parts = list(dict.fromkeys(name for each in rollouts for name in each.parts))
        images["reward.png"] = png(7, 3.5, partial(_reward, rollouts))
        images["parts.png"] = png(
            10, 0.4 + 2.3 * math.ceil(len(parts) / PANELS_ACROSS), partial(_parts, rollouts, parts)
        )
    if classes:
        side = 3 + 0.45 * len(classes.confusion)
        images["accuracy.png"] = png(7, side - 2, partial(_accuracy, classes))
        images["confusion.png"] = png(side + 1, side, partial(_confusion, classes))
    return images


def _by_step(axes: Axes, title: str, points: Iterable[tuple[int, float]]) -> None:
    values = defaultdict(list)
    for step, value in points:
        values[step].append(value)
    axes.plot(list(values), [fmean(each) for each in values.values()], marker=".")
    axes.set(title=title, xlabel="Steps")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def _loss(log: list[dict[str, Any]], figure: Figure) -> None:
    _by_step(figure.subplots(), "Loss", ((entry["step"], entry["loss"]) for entry in log if "loss" in entry))


def _reward(rollouts: Sequence[Rollout], figure: Figure) -> None:
    axes, points = figure.subplots(), [(each.step, each.reward) for each in rollouts]
    axes.scatter(
        [step for step, _ in points], [reward for _, reward in points], s=14, color="0.3", alpha=0.2, linewidths=0
    )
    _by_step(axes, "Reward: each episode, and the mean", points)


def _parts(rollouts: Sequence[Rollout], parts: list[str], figure: Figure) -> None:
    figure.suptitle("The mean of each part of the score", fontweight="bold")
    for place, name in enumerate(parts, 1):
        axes = figure.add_subplot(math.ceil(len(parts) / PANELS_ACROSS), min(len(parts), PANELS_ACROSS), place)
        _by_step(
            axes, name.replace("_", " "), ((each.step, each.parts[name]) for each in rollouts if name in each.parts)
        )


def _accuracy(classes: Classes, figure: Figure) -> None:
    axes, found = figure.subplots(), classes.accuracy
    axes.barh(
        [f"{name} ({each.episodes})" for name, each in found.items()], [each.mean for each in found.values()], 0.6
    )
    axes.set(title="Right, of the last episodes of each true class", xlim=(0, 1))
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.grid(False)


def _confusion(classes: Classes, figure: Figure) -> None:
    axes, names = figure.subplots(), classes.names
    counts = [[given.get(name, 0) for name in names] for given in classes.confusion.values()]
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.6 * max(map(max, counts)))  # Light enough for black figures.
    for row, found in enumerate(counts):
        for column, count in enumerate(found):
            axes.text(column, row, str(count or ""), ha="center", va="center")
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right")
    axes.set_yticks(range(len(counts)), list(classes.confusion))
    axes.set(title="The last episodes", xlabel="Given", ylabel="True")
    axes.grid(False)
