"""`arena doctor`"""

from typing import Annotated

import typer

from arena.cli import options as opt


def doctor(
    full: Annotated[bool, typer.Option("--full", help="Also build the packages of every full host now.")] = False,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Check that this machine can run boxes, and say how to fix what is missing."""
    from rich.text import Text

    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.backends.trial import try_a_box
    from arena.console import out
    from arena.episode import Episode
    from arena.runs.layers import every_layer
    from arena.wire import Action, Reset

    def show(ok: bool, name: str, detail: str) -> None:
        out.print(Text.assemble(("ok     ", "green") if ok else ("missing", "red"), f" {name}: {detail}"))

    choice = choose_backend(backend, image, runtime)
    for candidate in choice.candidates():
        out.print(f"The {candidate.name} back end", style="bold")
        prerequisites = candidate.prerequisites()
        for each in prerequisites:
            show(each.ok, each.name, each.detail)
            if not each.ok:
                out.print(f"        Fix: {each.fix}")
        if all(each.ok for each in prerequisites):
            break
    else:
        raise typer.Exit(1)
    show(True, "box image", prepare_image(choice, layers := every_layer() if full else []))
    if layers:
        show(True, "layers", ", ".join(sorted({name for stack in layers for name in stack})))
    for limit, means in candidate.enforcement().items():
        show(True, f"limit on {limit}", means)
    faults = dict(try_a_box(candidate))
    for need, fault in faults.items():
        show(fault is None, "a box can", f"{need}: {fault}" if fault else need)
    with Episode(Reset(seed=0), choice) as episode:
        answer = episode.step(Action(command="id"))
    show(answer.exit_code == 0, "trial box", (answer.stdout + answer.stderr).strip())
    if answer.exit_code != 0 or any(faults.values()):
        out.print("        Fix: trust no score from this back end here. Choose another with --backend.")
        raise typer.Exit(1)
