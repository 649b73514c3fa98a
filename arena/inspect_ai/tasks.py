"""The entry point. Inspect imports it for every eval, ours or not, so the arena is imported only when asked for."""

from click import ClickException
from inspect_ai import Task, task
from inspect_ai.model import GenerateConfig
from inspect_ai.solver import Solver, generate, solver
from inspect_ai.util import registry_info

from arena.errors import ArenaError

POLICY = "model through Inspect"


class BadOptions(ArenaError, ClickException):
    """Inspect's command line is Click's, which prints this with no traceback."""


@solver
def _arena_probe() -> Solver:
    """Its registered name shows whether Inspect gives this package's names a prefix."""
    return generate()


def _in_arena(name: str) -> str:
    """Inspect adds the prefix for a wheel, but not for an editable install, as our distribution has another name."""
    return name if "/" in registry_info(_arena_probe).name else f"arena/{name}"


@task(name=_in_arena("defend"))
def defend(
    suite: str | None = None,
    task_ids: str | list[str] | None = None,
    seeds: int | str | list[int | str] | None = None,
    blind: bool | None = None,
    max_steps: int | None = None,
) -> Task:
    """Play a suite, by default `quick`, or tasks and seeds of your own choice. All are as in `arena run`."""
    from arena.agents.llm.options import EPISODES_AT_ONCE
    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.inspect_ai.dataset import dataset_of, plan_of
    from arena.inspect_ai.logs import KEY
    from arena.inspect_ai.scorer import arena_grader
    from arena.inspect_ai.session import close_episode
    from arena.inspect_ai.solvers import open_episode, play_episode
    from arena.pool import local_pool
    from arena.records import Header
    from arena.runs.layers import layers_for
    from arena.text import printable

    try:
        plan = plan_of(suite, task_ids, seeds, blind, max_steps)
        dataset = dataset_of(plan)
        if plan.needs_boxes:
            prepare_image(choose_backend(), layers_for(plan))  # Now, so that it counts against no sample's time limit.
        versions = plan.versions(local_pool())
    except ArenaError as problem:
        raise BadOptions(printable(str(problem))) from None
    header = Header(
        format=1, agent="inspect", policy=POLICY, suite=plan.suite, settings=plan.settings, versions=versions
    )
    return Task(
        dataset=dataset,
        setup=open_episode(),
        solver=play_episode(),
        scorer=arena_grader(),
        cleanup=close_episode,
        # A task cannot set `max_samples`, but Inspect opens as many samples as it may have connections.
        config=GenerateConfig(max_connections=EPISODES_AT_ONCE if plan.needs_boxes else None),
        version=plan.suite.version if plan.suite else 0,
        metadata=plan.settings | {KEY: header.model_dump(mode="json", exclude={"started"})},
    )
