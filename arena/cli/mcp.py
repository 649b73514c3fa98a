"""`arena mcp`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli import options as opt
from arena.errors import BadInput


def mcp(
    task: Annotated[
        str | None, Argument(help=f"Offer only this task, once. {opt.TASK_HELP}", show_default="the client chooses")
    ] = None,
    seed: Annotated[
        int | None, Option(help="That task's seed.", show_default="0; a new one for evolved and self-play")
    ] = None,
    blind: opt.Blind = False,
    max_steps: opt.MaxSteps = None,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Serve every track to an MCP client, over standard input and output."""
    import asyncio

    from arena.cli.image import prepare_image
    from arena.runs.plan import make_reset
    from arena.server.mcp.transports import serve_stdio

    if task is None and (blind or (seed, max_steps) != (None, None)):
        raise BadInput("--seed, --blind and --max-steps are for a task. Name one, or let the client choose them too.")
    chosen = make_reset(task, seed=seed, blind=blind, max_steps=max_steps) if task else None
    prepare_image()
    asyncio.run(serve_stdio(chosen))
