"""Runs ranked against each other, in a terminal."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.cli.report_tables import cells, labelled, new_table
from arena.errors import BadInput
from arena.reports.summary import run_warnings
from arena.runs.reader import read_header
from arena.text import one_line
from arena.viewer.leagues import League, form_leagues
from arena.viewer.library import RANKED_FOLDERS, Library
from arena.viewer.run import Run


def show_rivals(path: Path, console: Console) -> None:
    """The league of this run of a suite, if it has others. Only files of that suite are read past their first line."""
    suite, files = read_header(path).suite, [path]
    for other in (file for folder in (*RANKED_FOLDERS, path.parent) for file in sorted(folder.glob("*.jsonl"))):
        with suppress(BadInput):
            files += [other] if other.is_file() and read_header(other).suite == suite else []
    for league in form_leagues(Library(files).contents().runs.values()):
        if len(league.ranks) > 1 and any(run.path.samefile(path) for run in league.ranks):
            show_league(league, console)


def show_leagues(leagues: list[League], console: Console) -> None:
    """A server saves a file for each agent and set of terms, so those that have no rival share one table."""
    for league in leagues:
        if not league.lone:
            show_league(league, console)
    if lone := {run: league for league in leagues if league.lone for run in league.ranks}:
        table = new_table("Agent", "Solved %", "95%", "Score", "95%")
        for run, league in lone.items():
            table.add_row(_label(run, f": {league.title} ({league.terms})"), *_figures(run))
        _show("Runs with no rival on the same cases", table, lone, console)


def show_league(league: League, console: Console) -> None:
    table = new_table("Agent", "Rank", "Solved %", "95%", "Score", "95%")
    for run, rank in league.ranks.items():
        table.add_row(_label(run, settings=league.settings[run]), str(rank or "-"), *_figures(run))
    _show(f"{league.title} ({league.terms})", table, league.ranks, console)


def rows_of(leagues: list[League]) -> list[dict[str, Any]]:
    """The same table for programs, with one row for each run."""
    return [
        {"league": league.title, "terms": league.terms, "rank": rank, "agent": run.agent, "run": run.name}
        | {"policy": run.policy, "repeats": run.header.repeats, "coverage": run.coverage}
        | {measure: found.model_dump() for measure, found in run.overview.headline.items()}
        | run.overview.model_dump(mode="json", include={"passes", "mishaps"})
        for league in leagues
        for run, rank in league.ranks.items()
    ]


def _label(run: Run, cases: str = "", settings: str = "") -> Text:
    """Columns for pass@k and pass^k would not fit a terminal, and each run has its own k."""
    label = labelled(f"{run.agent} ({run.policy}), {run.name}{cases}", run.overview.mishaps.brief)
    if settings:
        label.append(f"\n{one_line(settings)}", "yellow")
    if run.overview.passes:
        at_least_one, every = (cells(found, "solved", False)[0] for _, found in run.overview.passes)
        label.append(f"\npass@{run.header.repeats} {at_least_one}%, pass^{run.header.repeats} {every}%")
    return label


def _figures(run: Run) -> list[str]:
    return [cell for measure, found in run.overview.headline.items() for cell in cells(found, measure, False)[::2]]


def _show(title: str, table: Table, runs: Iterable[Run], console: Console) -> None:
    console.print(one_line(title))
    console.print(table, soft_wrap=False)
    for run in runs:
        for warning in run_warnings(run.results):
            console.print(one_line(f"{run.name}: {warning}"), style="yellow")
