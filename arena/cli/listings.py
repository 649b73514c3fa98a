"""`arena tasks` and `arena suites`"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import typer

from arena.cli import options as opt


def tasks(as_json: opt.AsJson = False) -> None:
    """List the tasks."""
    from arena.tracks.registry import task_list

    listed = task_list()
    if as_json:
        typer.echo(json.dumps(listed, indent=2))
        return
    rows = ([each["id"], each["track"], each["level"], each["title"], " ".join(each["techniques"])] for each in listed)
    _print(["Task", "Track", "Level", "Title", "ATT&CK"], rows)


def suites(as_json: opt.AsJson = False) -> None:
    """List the benchmark suites."""
    from threats.suites import FIRST_SEED, SUITES

    if as_json:
        listed = [asdict(suite) | {"first_seed": FIRST_SEED[suite.split]} for suite in SUITES.values()]
        typer.echo(json.dumps(listed, indent=2))
        return
    rows = (
        [suite.name, suite.version, suite.split, suite.size, suite.counts.get("hunt-clean", ""), suite.purpose]
        for suite in SUITES.values()
    )
    _print(["Suite", "Version", "Seeds", "Episodes", "Clean hosts", "Purpose"], rows)


def _print(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from arena.console import out, plain_table

    table = plain_table(*headings)
    for row in rows:
        table.add_row(*map(str, row))
    out.print(table, soft_wrap=False)
