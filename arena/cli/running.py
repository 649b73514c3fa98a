"""A run as the user sees it: the image, the episodes, the score table and the ranking."""

import gc
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import typer
from rich.console import Console

from arena.agents.llm.options import LLMOptions
from arena.backends.choice import BackendChoice
from arena.backends.image import prepare_image
from arena.cli.scores import show_scores
from arena.console import err
from arena.errors import BadInput
from arena.live.board import Board
from arena.live.run import ToBoard
from arena.pool import Pool, local_pool
from arena.runs.budget import Budget
from arena.runs.layers import layers_for
from arena.runs.loop import Watcher
from arena.runs.plan import Plan
from arena.runs.players import Player
from arena.runs.runner import open_run
from arena.text import one_line
from arena.wire import Reset

# How long a run that has ended waits for open dashboards to take its last transcripts.
FAREWELL_S = 5.0


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(one_line(record.getMessage()), style="yellow")


def attacker_options(attacker: str | None, shared: LLMOptions, model: str | None, api_url: str | None) -> LLMOptions:
    if (model or api_url) and attacker != "llm":
        raise BadInput("--attacker-model and --attacker-api-url need --attacker llm.")
    options = replace(shared, model=model or shared.model)
    if api_url:
        return replace(options, api_url=api_url, key_variable="ATTACKER_API_KEY", hf=False, ollama=False)
    return options


@contextmanager
def open_pool(
    backend: BackendChoice,
    ray_address: str | None = None,
    jobs: int | None = None,
    *,
    boxes: bool,
    cases: Iterable[Reset] = (),
) -> Iterator[Pool]:
    """Where a run's boxes are, with their image ready, and the layers that `cases` need."""
    logging.getLogger("arena").addHandler(_Warnings(logging.WARNING))
    gc.freeze()  # Or each full collection would walk all that has been imported, and stall every episode.
    if ray_address is None:
        if boxes:
            prepare_image(backend, layers_for(cases))
        yield local_pool(backend)
        return
    from arena.pool.cluster import ray_pool

    err.print("Starting workers on the Ray cluster. A node that lacks the box image builds it first, once.")
    with ray_pool(ray_address, jobs, backend) as pool:
        yield pool


@contextmanager
def with_onlookers(port: int, board: Board, player: Player, file: Path, pool: Pool) -> Iterator[Watcher]:
    """Serve the pages for as long as the run lasts."""
    from arena.server import Settings, serve_in_background  # Takes seconds to import.
    from arena.server.key import Key

    watcher, failure = ToBoard(board, player.title, file), None
    settings, runs = Settings.from_environment(), [file, file.parent]
    with serve_in_background("127.0.0.1", port, settings=settings, board=board, runs=runs, backend=pool.backend) as url:
        doing = "Relay each prompt and reply" if player.settings.get("interactive") else "Watch the run"
        err.print(f"{doing} at {Key(settings).link(f'{url}/dashboard')}")
        try:
            yield watcher
        except BaseException as problem:
            failure = None if isinstance(problem, typer.Exit) else problem  # That one only sets the exit status.
            raise
        finally:
            watcher.end(failure)
            board.wait_until_unwatched(FAREWELL_S)


def run_and_report(
    plan: Plan,
    player: Player,
    path: Path,
    pool: Pool,
    budget: Budget,
    watchers: Sequence[Watcher],
    jobs: int,
    console: Console,
) -> None:
    """However the run ends, show the scores so far and the way to go on."""
    with open_run(plan, player, path, pool, budget) as run:
        resuming = f" {run.saved} more are already there." if run.saved else ""
        err.print(one_line(f"{player.title}: {plan.size - run.saved} episodes to play into {path}.{resuming}"))
        try:
            run.play(*watchers, jobs=jobs)
        finally:
            succeeded = show_scores(plan, path, console, budget)
    if not succeeded:
        raise typer.Exit(1)
    if plan.suite:
        from arena.cli.leaderboard import show_rivals

        show_rivals(path, console)
