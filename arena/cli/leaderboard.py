"""Runs ranked against each other, in a terminal."""

from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

from arena.cli.report_tables import cells, new_table
from arena.errors import BadInput
from arena.runs.reader import read_header
from arena.text import one_line
from arena.viewer.leagues import League, form_leagues
from arena.viewer.library import RANKED_FOLDERS, Library


def show_rivals(path: Path, console: Console) -> None:
    """The league of this run of a suite, if it has others. Only files of that suite are read past their first line."""
    suite, files = read_header(path).suite, [path]
    for other in (file for folder in (*RANKED_FOLDERS, path.parent) for file in sorted(folder.glob("*.jsonl"))):
        with suppress(BadInput):
            files += [other] if other.is_file() and read_header(other).suite == suite else []
    for league in form_leagues(Library(files).contents().runs.values()):
        if len(league.ranks) > 1 and any(run.path.samefile(path) for run in league.ranks):
            show_league(league, console)


def show_league(league: League, console: Console) -> None:
    table = new_table("Agent", "Rank", "Solved %", "95%", "Score", "95%")
    for run, rank in league.ranks.items():
        figures = [cell for measure, found in run.headline.items() for cell in cells(found, measure, False)[::2]]
        table.add_row(Text(one_line(f"{run.agent} ({run.policy}), {run.name}")), str(rank or "-"), *figures)
    console.print(one_line(f"{league.title} ({league.terms})"))
    console.print(table, soft_wrap=False)
    for run in league.ranks:
        for warning in run.overview["warnings"]:
            console.print(one_line(f"{run.name}: {warning}"), style="yellow")
