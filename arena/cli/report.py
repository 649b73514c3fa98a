"""`arena report`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli import options as opt
from arena.errors import BadInput


def report(
    files: Annotated[
        list[Path] | None,
        Argument(help="A run file, or two to compare. With --html or --plots, any files and folders, or none."),
    ] = None,
    full: Annotated[bool, Option("--full", help="Show every measure for each level, task and technique.")] = False,
    as_json: opt.AsJson = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write the viewer as one page, to share.")] = None,
    plots: Annotated[Path | None, Option(metavar="FOLDER", help="Write three figures as images.")] = None,
) -> None:
    """Report on a run with 95% intervals, or compare two runs on the episodes that they share."""
    if html or plots:
        from arena.cli.report_files import write_reports

        if full or as_json:
            raise BadInput("--full and --json are for the terminal. Leave them out, or --html and --plots.")
        write_reports(files or [], html, plots)
        return
    if not files or len(files) > 2:
        raise BadInput("Name one run file, or two to compare. For more at once, add --html report.html.")

    import json

    from arena.cli.report_tables import show
    from arena.reports import compare, read_results, summarise

    results = [read_results(file) for file in files]
    made = compare(*results) if len(results) == 2 else summarise(results[0])
    if as_json:
        typer.echo(json.dumps(made.model_dump(mode="json"), indent=2))
    else:
        show(made, full=full)
