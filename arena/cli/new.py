"""`arena new`"""

from importlib import resources
from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from arena.errors import BadInput


def new(name: Annotated[Path, typer.Argument(help="The folder to make.")]) -> None:
    """Write a small incident that works, for you to make your own."""
    from arena.text import one_line

    try:
        name.mkdir(parents=True)
    except OSError as error:
        raise BadInput(f"Cannot make {name}: {error.strerror}. Choose another name.") from None
    for file in (resources.files("threats.incident") / "starter").iterdir():
        (name / file.name).write_bytes(file.read_bytes())
    shown = quote(one_line(str(name)))
    typer.echo(f"Wrote {shown}. Edit its scenario.yaml, and then run:\n  arena audit {shown}\n  arena play {shown}")
