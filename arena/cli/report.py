"""`arena report`"""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as opt


def report(
    file: Annotated[Path, typer.Argument(help="A run file.")],
    other: Annotated[Path | None, typer.Argument(help="A second run, to compare with the first.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Show every measure for each level, task and technique.")
    ] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Report on a run with 95% intervals, or compare two runs on the episodes that they share."""
    import json

    from arena.cli.report_tables import show
    from arena.reports import compare, read_results, summarise

    results = read_results(file)
    made = compare(results, read_results(other)) if other else summarise(results)
    if as_json:
        typer.echo(json.dumps(made.model_dump(mode="json"), indent=2))
    else:
        show(made, full=full)
