"""`arena suites`"""

import json
from dataclasses import asdict

import typer

from arena.cli import options as opt


def suites(as_json: opt.AsJson = False) -> None:
    """List the benchmark suites."""
    from threats.suites import FIRST_SEED, SUITES

    if as_json:
        listed = [asdict(suite) | {"first_seed": FIRST_SEED[suite.split]} for suite in SUITES.values()]
        typer.echo(json.dumps(listed, indent=2))
        return

    from rich import box
    from rich.table import Table

    from arena.console import out

    table = Table(
        "Suite", "Version", "Seeds", "Episodes", "Clean hosts", "Purpose", box=box.SIMPLE_HEAD, pad_edge=False
    )
    for suite in SUITES.values():
        cells = suite.name, suite.version, suite.split, suite.size, suite.counts.get("hunt-clean", ""), suite.purpose
        table.add_row(*map(str, cells))
    out.print(table, soft_wrap=False)
