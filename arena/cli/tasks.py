"""`arena tasks`"""

import json
from dataclasses import asdict

import typer

from arena.cli import options as opt


def tasks(as_json: opt.AsJson = False) -> None:
    """List the tasks."""
    from threats import TASKS

    if as_json:
        typer.echo(json.dumps([asdict(task) for task in TASKS.values()], indent=2))
        return

    from rich import box
    from rich.table import Table

    from arena.cli.console import out

    table = Table("Task", "Track", "Level", "Title", "ATT&CK", box=box.SIMPLE_HEAD, pad_edge=False)
    for task in TASKS.values():
        table.add_row(task.id, task.track, task.level, task.title, " ".join(task.techniques))
    out.print(table, soft_wrap=False)
