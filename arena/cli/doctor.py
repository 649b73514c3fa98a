"""`arena doctor`"""

import typer

from arena.cli import options as opt


def doctor(backend: opt.Backend = None, image: opt.Image = None, runtime: opt.Runtime = None) -> None:
    """Check that this machine can run boxes, and say how to fix what is missing."""
    from rich.text import Text

    from arena.backends.choice import choose_backend
    from arena.cli.console import out
    from arena.cli.image import prepare_image
    from arena.episode import Episode
    from arena.wire import Action, Reset

    def show(ok: bool, name: str, detail: str) -> None:
        out.print(Text.assemble(("ok     ", "green") if ok else ("missing", "red"), f" {name}: {detail}"))

    for candidate in choose_backend().candidates():
        out.print(f"The {candidate.name} back end", style="bold")
        needs = candidate.prerequisites()
        for need in needs:
            show(need.ok, need.name, need.detail)
            if not need.ok:
                out.print(f"        Fix: {need.fix}")
        if all(need.ok for need in needs):
            break
    else:
        raise typer.Exit(1)
    show(True, "box image", prepare_image())
    for limit, means in candidate.enforcement().items():
        show(True, f"limit on {limit}", means)
    with Episode(Reset()) as episode:
        answer = episode.step(Action(command="id"))
        wired = episode.step(Action(command="ip route | grep -q default")).exit_code == 0
    show(answer.exit_code == 0, "trial box", (answer.stdout + answer.stderr).strip())
    if not wired:
        out.print("note    This runtime gives boxes no route to the sink, so evidence will be missing from them.")
        out.print("        Trust no score from it until `arena audit` passes with the same options.")
    raise typer.Exit(int(answer.exit_code != 0))
