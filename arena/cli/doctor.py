"""`arena doctor`"""

import typer


def doctor() -> None:
    """Check that this machine can run boxes, and say how to fix what is missing."""
    from rich.text import Text

    from arena.box.needs import check_needs
    from arena.cli.console import out
    from arena.cli.image import prepare_image
    from arena.episode import Episode
    from arena.wire import Action, Reset

    def show(ok: bool, name: str, detail: str) -> None:
        out.print(Text.assemble(("ok     ", "green") if ok else ("missing", "red"), f" {name}: {detail}"))

    needs = check_needs()
    for need in needs:
        show(need.ok, need.name, need.detail)
        if not need.ok:
            out.print(f"        Fix: {need.fix}")
    if not all(need.ok for need in needs):
        raise typer.Exit(1)
    show(True, "box image", prepare_image().version)
    with Episode(Reset()) as episode:
        answer = episode.step(Action(command="id"))
    show(answer.exit_code == 0, "trial box", (answer.stdout + answer.stderr).strip())
    raise typer.Exit(int(answer.exit_code != 0))
