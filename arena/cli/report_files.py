"""`arena report` on many runs: a leaderboard, `--html`, `--plots` and `--csv`."""

import json
from collections.abc import Iterable
from pathlib import Path

from arena.cli.leaderboard import rows_of, show_leagues
from arena.console import err, out
from arena.errors import BadInput
from arena.files import refuse_foreign, write_whole
from arena.reports import table
from arena.text import one_line
from arena.viewer import export
from arena.viewer.leagues import form_leagues
from arena.viewer.library import RANKED_FOLDERS, USUAL_FOLDERS, Library


def write_reports(
    places: list[Path], html: Path | None, plots: Path | None, csv: Path | None, *, as_json: bool
) -> None:
    # `--html a.jsonl b.jsonl` is an easy slip, and must not cost a run.
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--html takes the page to write, such as report.html, not {html}.")
    if csv and csv.suffix.lower() != ".csv":
        raise BadInput(f"--csv takes the table to write, such as episodes.csv, not {csv}.")
    if plots and plots.is_file():
        raise BadInput(f"--plots takes the folder to write into, such as figures, not the file {plots}.")
    if absent := [place for place in places if not place.exists()]:
        raise BadInput(f"There is no file or folder {absent[0]}.")
    contents = Library(places or (USUAL_FOLDERS if html or plots else RANKED_FOLDERS)).contents()
    for reason in contents.skipped.values():
        err.print(f"Skipped: {reason}", style="yellow")
    if not contents.runs:
        raise BadInput("There is no run to report on. Name a run file, or make one with `arena run`.")
    files: dict[Path, Iterable[bytes]] = {}
    if html:
        refuse_foreign(html, export.MARK)
        files[html] = map(str.encode, export.export_html(contents))
    if csv:
        try:
            refuse_foreign(csv, table.MARK)
        except BadInput:
            raise BadInput(f"{csv} is already there, and is not a table of episodes. Choose another name.") from None
        runs = contents.runs.values()
        files[csv] = table.as_csv(row for run in runs for row in table.rows_of(run.name, run.path, run.results))
    if plots:
        from arena.viewer.plots import MARK, draw_plots  # Matplotlib is slow to import.

        for name, image in draw_plots(contents).items():
            refuse_foreign(plots / name, MARK)
            files[plots / name] = [image]
    for path, pieces in files.items():
        write_whole(path, pieces)
        out.print(one_line(f"Wrote {path}"))
    if as_json:
        print(json.dumps(rows_of(form_leagues(contents.runs.values())), indent=2))
    elif not files:
        show_leagues(form_leagues(contents.runs.values()), out)
