"""A run as the user sees it, from `arena run` or `inference.py`: the image, the episodes, the score table."""

import logging
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import typer
from rich.console import Console

from arena.agents.llm.options import LLMOptions
from arena.agents.registry import BUILT_IN, Player, open_attacker, open_player
from arena.cli.console import err
from arena.cli.image import prepare_image
from arena.errors import BadInput
from arena.pool import Pool, local_pool
from arena.runs.loop import TRIES_PER_STEP
from arena.runs.plan import Plan, make_plan, suite_plan
from arena.runs.reader import read_episodes
from arena.runs.runner import open_run
from arena.runs.scores import Scores
from arena.runs.watcher import Watcher
from arena.text import one_line
from threats.tasks import SELFPLAY_HUNT, SELFPLAY_TRIAGE


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(one_line(record.getMessage()), style="yellow")


def choose_plan(
    suite: str | None,
    task_ids: list[str] | None,
    seeds: list[str] | None,
    max_steps: int | None,
    *,
    blind: bool,
    default_tasks: Sequence[str],
    default_seeds: str,
) -> Plan:
    if suite is None:
        return make_plan(
            task_ids or default_tasks, ",".join(seeds or [default_seeds]), blind=blind, max_steps=max_steps
        )
    fixed = {"--task-ids": task_ids, "--seeds": seeds, "--max-steps": max_steps}
    if given := [option for option, value in fixed.items() if value is not None]:
        raise BadInput(f"A suite fixes its tasks, seeds and step budget. Leave out {' and '.join(given)}, or --suite.")
    return suite_plan(suite)


def new_stem(*names: str | None) -> str:
    """A file name without its suffix. The milliseconds keep apart runs that a script starts together."""
    label = re.sub(r"[^\w.]+", "-", "-".join(filter(None, names)), flags=re.ASCII)[:120].strip("-.")
    return f"{label}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]


@contextmanager
def open_players(
    plan: Plan, agent: str, attacker: str | None, options: LLMOptions, model: str | None, api_url: str | None
) -> Iterator[Player]:
    """The defender, against an attacker if the plan has self-play. `model` and `api_url` are the attacker's own."""
    self_play = plan.takes(SELFPLAY_TRIAGE, SELFPLAY_HUNT)
    if attacker and not self_play:
        raise BadInput(f"--attacker is for self-play. Add {SELFPLAY_TRIAGE} or {SELFPLAY_HUNT} to --task-ids.")
    if (model or api_url) and attacker != "llm":
        raise BadInput("--attacker-model and --attacker-api-url need --attacker llm.")
    theirs = replace(options, model=model or options.model)
    theirs = (
        replace(theirs, api_url=api_url, key_variable="ATTACKER_API_KEY", hf=False, ollama=False) if api_url else theirs
    )
    with ExitStack() as stack:
        player = stack.enter_context(
            open_player(agent, LLMOptions() if attacker == "llm" and agent in BUILT_IN else options)
        )
        if self_play:
            player = player.against(stack.enter_context(open_attacker(attacker or "searching", theirs)))
        yield player


@contextmanager
def open_pool(ray_address: str | None = None, jobs: int | None = None, *, boxes: bool = True) -> Iterator[Pool]:
    """Where a run's boxes are, with their image ready."""
    logging.getLogger("arena").addHandler(_Warnings(logging.WARNING))
    if ray_address is None:
        if boxes:
            prepare_image()
        yield local_pool()
        return
    from arena.pool.cluster import ray_pool

    err.print("Starting workers on the Ray cluster. A node that lacks the box image builds it first, once.")
    with ray_pool(ray_address, jobs) as pool:
        yield pool


def run_and_report(
    plan: Plan, player: Player, path: Path, pool: Pool, watcher: Watcher, jobs: int, console: Console
) -> None:
    """However the run ends, show the scores so far and the way to go on."""
    with open_run(plan, player, path, pool) as run:
        resuming = f" {run.saved} more are already there." if run.saved else ""
        name = player.model or player.name
        err.print(one_line(f"{name}: {plan.size - run.saved} episodes to play into {path}.{resuming}"))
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
    if total.attacks:
        mean = total.attacker_reward / total.attacks
        console.print(f"The attacker earned {mean:.3f} on average. Cases that counted: {total.valid_attacks}.")
    if total.prompt_tokens or total.completion_tokens:
        console.print(f"Tokens: {total.prompt_tokens:,} in, {total.completion_tokens:,} out.")
    if total.forfeited:
        console.print(
            f"Episodes scored early, after {TRIES_PER_STEP} unusable replies in a row: {total.forfeited}. "
            "--json-schema or a higher --max-tokens may help."
        )
    if total.errors:
        console.print(f"Episodes that ended in an error, and count in no score: {total.errors}.")
    file = one_line(shlex.quote(str(path)))
    if total.scored == plan.size:
        console.print(f"Saved in {file}. For intervals: arena report {file}")
    else:
        again = f"run the same command with --out {file}"
        console.print(f"{total.scored} of {plan.size} episodes are scored and saved. To play the rest, {again}")
    return total.scored == plan.size
