"""`arena play`"""

from typing import Annotated, Literal

from typer import Argument, Option

from arena.cli import options as opt


def play(
    task: Annotated[str, Argument(help=opt.TASK_HELP)],
    seed: Annotated[
        int | None,
        Option(help="Picks the names, paths, ports and users.", show_default="0; for evolved and self-play, a new one"),
    ] = None,
    blind: opt.Blind = False,
    max_steps: opt.MaxSteps = None,
    clock: Annotated[
        Literal["steps", "realtime"], Option(help="The box's time moves with each command, or every three seconds.")
    ] = "steps",
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Play an episode yourself, in this terminal."""
    from arena.cli.image import prepare_image
    from arena.cli.terminal import play_in_terminal
    from arena.episode import Episode
    from arena.runs.plan import make_reset
    from arena.scenarios import needs_box

    reset = make_reset(task, seed=seed, blind=blind, max_steps=max_steps, clock=clock)
    if needs_box(reset):
        prepare_image()
    with Episode(reset) as episode:
        play_in_terminal(episode)
