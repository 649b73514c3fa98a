"""`arena mcp`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli import options as opt
from arena.errors import BadInput


def mcp(
    task: Annotated[
        str | None, Argument(help=f"Offer only this task, once. {opt.TASK_HELP}", show_default="the client chooses")
    ] = None,
    seed: opt.Seed = None,
    blind: opt.Blind = None,
    max_steps: opt.MaxSteps = None,
    agent: Annotated[str | None, Option(help="The name that the episode is saved under.")] = None,
    out: opt.Folder = Path("runs"),
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Serve every track to an MCP client, over standard input and output."""
    import asyncio

    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.pool import local_pool
    from arena.runs.plan import make_reset
    from arena.server.mcp.transports import serve_stdio
    from arena.server.messages import ClientReset

    if task is None and (seed, blind, max_steps, agent) != (None,) * 4:
        raise BadInput("--seed, --blind, --max-steps and --agent are for a task. Name one, or let the client choose.")
    reset = task and make_reset(task, seed=seed, blind=blind, max_steps=max_steps, agent=agent)
    pool = local_pool(choose_backend(backend, image, runtime))
    prepare_image(pool.backend)
    asyncio.run(serve_stdio(ClientReset(**dict(reset)) if reset else None, pool, out))
