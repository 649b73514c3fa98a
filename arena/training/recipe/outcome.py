"""What a recipe achieved, from its run files."""

import json
from functools import partial
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, PercentFormatter
from pydantic import BaseModel

from arena.figures import png
from arena.files import write_whole
from arena.reports import compare, read_results, summarise
from arena.reports.groups import Group
from arena.reports.intervals import Estimate
from arena.training.recipe.folder import Folder, Round


class Tested(BaseModel):
    stages: dict[str, Group]
    gains: dict[str, Group]  # Of each stage over the one before it, case by case.


class Outcome(BaseModel):
    model: str
    practice: dict[str, Estimate]  # The share that the model solved in each round, before it learnt from that round.
    tests: dict[str, Tested]  # By group of cases. The first is of the tasks that were trained on.
    warnings: list[str]


def write_outcome(folder: Folder, rounds: list[Round], stages: dict[str, str], groups: list[str]) -> Outcome:
    """`stages` has the model of each."""
    tests, warnings = {}, []
    for group in groups:
        runs = {stage: read_results(folder.run(stage, group)) for stage in stages}
        summaries = {stage: summarise(results) for stage, results in runs.items()}
        warnings += [f"{stage}, {group}: {warning}" for stage, each in summaries.items() for warning in each.warnings]
        tests[group] = Tested(
            stages={stage: each.overall for stage, each in summaries.items()},
            gains={f"{b} - {a}": compare(runs[a], runs[b], grouped=False).overall for a, b in pairwise(stages)},
        )
    practice = {each.folder.name: summarise(read_results(each.episodes)).overall["solved"] for each in rounds[1:]}
    outcome = Outcome(model=[*stages.values()][-1], practice=practice, tests=tests, warnings=warnings)
    write_whole(folder.path / "results.json", [outcome.model_dump_json(indent=2).encode(), b"\n"])
    write_whole(folder.path / "curves.png", [png(12, 3.6, partial(_curves, outcome, rounds))])
    return outcome


def _curves(outcome: Outcome, rounds: list[Round], figure: Figure) -> None:
    loss, practice, test = figure.subplots(1, 3)
    seen = 0
    for learnt in (each for each in rounds if each.is_learnt):
        log = map(json.loads, learnt.log.read_bytes().splitlines())
        losses = [entry["loss"] for entry in log if "loss" in entry]
        loss.plot(range(seen + 1, seen + len(losses) + 1), losses, linewidth=0.8, label=learnt.folder.name)
        seen += len(losses)
    loss.set(title="Loss on each episode, before it is learnt", xlabel="Episodes", yscale="log")
    # The default formatters write math text, which is turned off. Minor ticks get labels only in a narrow range.
    loss.yaxis.set_major_formatter("{x:g}")
    loss.yaxis.set_minor_formatter(LogFormatter())
    loss.legend()
    _solved(practice, "Its own play, in each round", outcome.practice)
    trained = next(iter(outcome.tests.values()))
    _solved(test, "Test seeds", {stage: found["solved"] for stage, found in trained.stages.items()})


def _solved(axes: Axes, title: str, points: dict[str, Estimate]) -> None:
    names, found = list(points), points.values()
    axes.plot(names, [each.mean for each in found], marker="o")
    axes.vlines(names, [each.same_tasks[0] for each in found], [each.same_tasks[1] for each in found], alpha=0.5)
    axes.set(title=title, ylabel="Solved, with the 95% interval", ylim=(-0.02, 1.02))
    axes.margins(x=0.15)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
