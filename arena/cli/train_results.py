"""What `arena train` prints at its end."""

import shlex
from pathlib import Path

from arena.cli.report_tables import cells, new_table
from arena.console import out
from arena.reports.formats import FORMATS, Measure, written
from arena.runs.plan import Plan
from arena.text import one_line
from arena.training.evidence import FOLDER, Summary
from arena.training.recipe.outcome import Outcome


def show_outcome(outcome: Outcome, folder: Path) -> None:
    beside: tuple[Measure, ...] = ("score", "collateral")  # More would not fit 80 columns.
    stages = new_table("Test cases", "Stage", "n", "Solved %", "95% interval", *(FORMATS[name][0] for name in beside))
    gains = new_table("Test cases", "Gain", "n", "Solved %", "Paired 95% interval")
    for group, figures in outcome.tests.items():
        for stage, found in figures.stages.items():
            solved, _, interval = cells(found["solved"], "solved", False)
            means = (written(found[name].mean, name) if name in found else "-" for name in beside)
            stages.add_row(group, stage, str(found["solved"].cases), solved, interval, *means)
        for name, found in figures.gains.items():
            gain, _, interval = cells(found["solved"], "solved", True)
            gains.add_row(group, name, str(found["solved"].cases), gain, interval)
    out.print(stages, gains, soft_wrap=False)
    for warning in outcome.warnings:
        out.print(one_line(f"Warning: {warning}"), style="yellow")
    out.print(one_line(f"The trained model is {outcome.model}. results.json and curves.png are in {folder}."))
    out.print(one_line(f"To see before and after at /demo: arena serve --runs {shlex.quote(str(folder / 'runs'))}"))


def show_summary(summary: Summary, folder: Path, plan: Plan) -> None:
    for name, metrics in (("first", summary.first), ("last", summary.last)):
        if metrics:
            out.print(
                f"The {name} {metrics.episodes} episodes, of {one_line(', '.join(metrics.tasks))}: "
                f"reward {metrics.reward:.3f}, score {metrics.score:.3f}, and a verdict in {metrics.concluded:.0%}."
            )
    out.print(one_line(f"Trained for {summary.steps} steps. The evidence is in {folder / FOLDER}."))
    cases = "--suite quick" if plan.needs_boxes else "--suite triage"
    out.print(one_line(f"To score it: arena run {cases} --agent hf --model {shlex.quote(str(folder))}"))
