"""`arena.run`: a saved run, from Python."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from arena import console
from arena.agents.base import Agent
from arena.backends.image import prepare_image
from arena.errors import BadInput
from arena.pool import local_pool
from arena.reports import Results, Summary, read_results, summarise
from arena.runs.budget import make_budget
from arena.runs.layers import layers_for
from arena.runs.plan import choose_plan, words
from arena.runs.players import facing, open_player, own_player
from arena.runs.preview import show_preview
from arena.runs.runner import RUNS, header_for, new_stem, open_run
from arena.runs.writer import is_started


class SavedRun(NamedTuple):
    file: Path
    summary: Summary


def run(
    agent: str | Callable[[], Agent],
    *,
    suite: str | None = None,
    task_ids: str | Iterable[str] | None = None,
    seeds: int | str | Iterable[int] | None = None,
    repeats: int = 1,
    blind: bool | None = None,
    max_steps: int | None = None,
    out: Path | str | None = None,
    jobs: int | None = None,
    price: str | Iterable[float] | None = None,
    max_cost: float | None = None,
    dry_run: bool = False,
    name: str | None = None,
    backend: str | None = None,
) -> SavedRun:
    """Play episodes and save them, as `arena run` does with the options of the same names.

    `agent` is a class, a function that makes an agent, or what `--agent` takes. `name` is what reports call it.
    A dry run prints what would be played, and its summary is of what the file already holds.
    """
    plan = choose_plan(suite, words(task_ids), words(seeds), max_steps, blind=blind).repeated(repeats)
    budget = make_budget(None if price is None else ",".join(words(price) or ()), max_cost)
    if jobs is not None and jobs < 1:
        raise BadInput(f"jobs must be 1 or more, not {jobs}.")
    if name and isinstance(agent, str):
        raise BadInput(f"{agent} is saved under that name. Leave out name, or give the class itself.")
    pool = local_pool(backend)
    with ExitStack() as stack:
        if isinstance(agent, str):
            player = stack.enter_context(open_player(agent))
        else:
            player = own_player(agent, name or _name_of(agent))
        player = stack.enter_context(facing(player, plan))
        path = Path(out or RUNS / f"{new_stem(player.name, player.model)}.jsonl")
        if dry_run:
            show_preview(plan, player, path, budget, console.out)
            saved = read_results(path) if is_started(path) else Results(header_for(plan, player))
            return SavedRun(path, summarise(saved))
        if plan.needs_boxes:
            prepare_image(pool.backend, layers_for(plan))
        stack.enter_context(open_run(plan, player, path, pool, budget)).play(jobs=jobs or pool.size)
    return SavedRun(path, summarise(read_results(path)))


def _name_of(agent: object) -> str:
    """As `--agent` spells it, so that either can resume the other's run."""
    name = getattr(agent, "__name__", "<unnamed>")
    if callable(agent) and name.startswith("<"):
        raise BadInput('This agent has no name of its own to be ranked under. Give one, such as name="mine".')
    return f"{agent.__module__}:{name}"
