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
        Argument(help="A run file, or two to compare. More files, a folder or none give a leaderboard."),
    ] = None,
    full: Annotated[bool, Option("--full", help="Show every table, and every unsolved episode.")] = False,
    as_json: opt.AsJson = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write the viewer as one page, to share.")] = None,
    plots: Annotated[Path | None, Option(metavar="FOLDER", help="Write three figures as images.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a table with one row for each episode.")] = None,
) -> None:
    """Report on a run with 95% intervals, compare two runs on the cases that they share, or rank many."""
    files = files or []
    if html or plots or csv or len(files) not in (1, 2) or any(file.is_dir() for file in files):
        from arena.cli.report_files import write_reports

        if full:
            raise BadInput("--full is for one run file or two, in the terminal. Leave it out.")
        if as_json and (html or plots or csv):
            raise BadInput("--json prints a report, and does not go with --html, --plots or --csv. Leave it out.")
        write_reports(files, html, plots, csv, as_json=as_json)
        return

    import json

    from arena.cli.report_tables import show
    from arena.reports import compare, read_results, summarise

    results = [read_results(file) for file in files]
    made = compare(*results) if len(results) == 2 else summarise(results[0])
    if as_json:
        typer.echo(json.dumps(made.model_dump(mode="json"), indent=2))
    else:
        show(made, files, full=full)
