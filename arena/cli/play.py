"""`arena play`"""

from typing import Annotated, Literal

from typer import Argument, Option

from arena.cli import options as opt


def play(
    task: Annotated[str, Argument(help=opt.TASK_HELP)],
    seed: opt.Seed = None,
    blind: opt.Blind = None,
    max_steps: opt.MaxSteps = None,
    clock: Annotated[
        Literal["steps", "realtime"], Option(help="The box's time moves with each command, or every three seconds.")
    ] = "steps",
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Play an episode yourself, in this terminal."""
    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.cli.prompt import play_in_terminal
    from arena.episode import Episode
    from arena.runs.layers import layers_for
    from arena.runs.plan import make_reset
    from arena.tracks.registry import needs_box

    reset = make_reset(task, seed=seed, blind=blind, max_steps=max_steps, clock=clock)
    choice = choose_backend(backend, image, runtime)
    if needs_box(reset):
        prepare_image(choice, layers_for([reset]))
    with Episode(reset, choice) as episode:
        play_in_terminal(episode)
