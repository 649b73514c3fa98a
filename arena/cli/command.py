"""What all commands share: how arguments are read, and how a failure ends."""

from typing import Any

import typer
from typer.core import TyperCommand

from arena.errors import ArenaError, BadInput
from arena.runs.text import printable

LIST_OPTIONS = ("--task-ids", "--seeds")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _join_lists(args))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            typer.secho(f"Error: {printable(str(error))}", fg="red", err=True)
            raise typer.Exit(2 if isinstance(error, BadInput) else 1) from None


def _join_lists(args: list[str]) -> list[str]:
    """Typer's options take one value, so `--task-ids T01 T02` becomes `--task-ids T01,T02`."""
    joined: list[str] = []
    for arg in args:
        if len(joined) > 1 and joined[-2] in LIST_OPTIONS and not arg.startswith("-"):
            joined[-1] += f",{arg}"
        else:
            joined.append(arg)
    return joined
