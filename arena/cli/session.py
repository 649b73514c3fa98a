"""A run as the user sees it, from `arena run` or `inference.py`: the image, the episodes, the score table."""

import logging
import re
import shlex
from datetime import datetime
from pathlib import Path

import typer
from rich.console import Console

from arena.agents.registry import Player
from arena.cli.console import err
from arena.cli.image import prepare_image
from arena.runs.loop import TRIES_PER_STEP, Watcher
from arena.runs.plan import Plan
from arena.runs.reader import read_episodes
from arena.runs.runner import open_run
from arena.runs.scores import Scores
from arena.runs.text import one_line


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(one_line(record.getMessage()), style="yellow")


def new_stem(*names: str | None) -> str:
    """A file name without its suffix. The milliseconds keep apart runs that a script starts together."""
    label = re.sub(r"[^\w.]+", "-", "-".join(filter(None, names)), flags=re.ASCII)[:120].strip("-.")
    return f"{label}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]


def run_and_report(plan: Plan, player: Player, path: Path, watcher: Watcher, jobs: int, console: Console) -> None:
    """However the run ends, show the scores so far and the way to go on."""
    logging.getLogger("arena").addHandler(_Warnings(logging.WARNING))
    prepare_image()
    with open_run(plan, player, path) as run:
        resuming = f" {run.saved} more are already there." if run.saved else ""
        err.print(f"{player.model or player.name}: {plan.size - run.saved} episodes to play into {path}.{resuming}")
        try:
            run.play(watcher, jobs)
        finally:
            complete = _report(plan, path, console)
    if not complete:
        raise typer.Exit(1)


def _report(plan: Plan, path: Path, console: Console) -> bool:
    scores = Scores(record for record in read_episodes(path) if plan.includes(record))
    total = scores.total
    if total.scored:
        console.print(scores.table(), soft_wrap=False)
    if total.prompt_tokens or total.completion_tokens:
        console.print(f"Tokens: {total.prompt_tokens:,} in, {total.completion_tokens:,} out.")
    if total.forfeited:
        console.print(
            f"Episodes scored early, after {TRIES_PER_STEP} unusable replies in a row: {total.forfeited}. "
            "--json-schema or a higher --max-tokens may help."
        )
    if total.errors:
        console.print(f"Episodes that ended in an error, and count in no score: {total.errors}.")
    if total.scored == plan.size:
        console.print(f"Saved in {path}")
    else:
        again = f"run the same command with --out {shlex.quote(str(path))}"
        console.print(f"{total.scored} of {plan.size} episodes are scored and saved. To play the rest, {again}")
    return total.scored == plan.size
