"""`arena tasks`"""

import json

import typer

from arena.cli import options as opt


def tasks(as_json: opt.AsJson = False) -> None:
    """List the tasks."""
    from arena.tracks.registry import task_list

    if as_json:
        typer.echo(json.dumps(task_list(), indent=2))
        return

    from rich import box
    from rich.table import Table

    from arena.console import out

    table = Table("Task", "Track", "Level", "Title", "ATT&CK", box=box.SIMPLE_HEAD, pad_edge=False)
    for task in task_list():
        table.add_row(task["id"], task["track"], task["level"], task["title"], " ".join(task["techniques"]))
    out.print(table, soft_wrap=False)
