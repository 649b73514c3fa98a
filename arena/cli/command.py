"""What all commands share: how arguments are read, and how a failure ends."""

from typing import Any

import typer
from typer.core import TyperCommand

from arena.errors import ArenaError, BadInput
from arena.text import printable

LIST_OPTIONS = ("--task-ids", "--seeds")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _spread_lists(args))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            typer.secho(f"Error: {printable(str(error))}", fg="red", err=True)
            raise typer.Exit(2 if isinstance(error, BadInput) else 1) from None


def _spread_lists(args: list[str]) -> list[str]:
    """Typer's options take one value, so `--task-ids T01 T02` becomes `--task-ids T01 --task-ids T02`."""
    spread: list[str] = []
    option = ""
    for arg in args:
        if arg.startswith("-"):
            option = arg.partition("=")[0]
        elif option in LIST_OPTIONS and spread[-1] != option:
            spread.append(option)
        spread.append(arg)
    return spread
