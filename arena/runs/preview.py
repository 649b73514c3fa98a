"""What `--dry-run` says. Nothing is played, built or written."""

from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from arena.console import plain_table
from arena.runs.budget import Budget
from arena.runs.plan import Plan
from arena.runs.players import Player
from arena.runs.runner import header_for, saved_episodes
from arena.runs.writer import check_same_run, is_started
from arena.text import one_line
from arena.tracks.registry import completed


def show_preview(plan: Plan, player: Player, path: Path, budget: Budget, console: Console) -> None:
    """It refuses a file that the run would refuse, unless only the image differs, which takes a build to find out."""
    saved: Counter[str] = Counter()
    if is_started(path):
        check_same_run(path, header_for(plan, player), any_image=True)
        for record in saved_episodes(plan, path):
            budget.charge(record)
            saved[record.task] += plan.includes(record) and record.score is not None
    budget.check()
    missing = {name: series.size * plan.repeats - saved[name] for name, series in plan.series.items()}
    count = sum(missing.values())
    console.print(_table(plan, missing), soft_wrap=False)
    of_suite = f" of the suite {plan.suite}" if plan.suite else ""
    there = f" {saved.total():,} more are already there." if saved.total() else ""
    console.print(one_line(f"{player.title}: {count:,} episodes{of_suite} would be played into {path}.{there}"))
    if (mean := budget.per_episode) is not None:
        console.print(f"The file has cost ${budget.spent:,.4f}. At that rate, the rest costs ${count * mean:,.4f}.")
    if budget.limit is not None:
        console.print(f"No episode would start once the file has cost ${budget.limit:,g}.")


def _table(plan: Plan, missing: dict[str, int]) -> Table:
    figures = [Column(name, justify="right", overflow="fold") for name in ("Max steps", "Repeats", "To play")]
    table = plain_table(Column("Task", overflow="fold"), Column("Seeds", overflow="fold"), "Mode", *figures)
    for name, series in plan.series.items():
        reset = completed(series.reset)
        seeds = ",".join("-".join(map(str, sorted({span[0], span[-1]}))) for span in series.seeds)
        table.add_row(
            Text(one_line(name)), seeds, reset.mode, str(reset.max_steps), str(plan.repeats), f"{missing[name]:,}"
        )
    return table
