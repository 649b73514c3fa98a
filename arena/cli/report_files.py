"""`arena report` on many runs: a leaderboard, `--html` and `--plots`."""

from collections.abc import Iterable
from pathlib import Path

from arena.cli.leaderboard import show_league
from arena.console import err, out
from arena.errors import BadInput
from arena.files import write_whole
from arena.text import one_line
from arena.viewer.export import export_html
from arena.viewer.leagues import form_leagues
from arena.viewer.library import RANKED_FOLDERS, USUAL_FOLDERS, Library


def write_reports(places: list[Path], html: Path | None, plots: Path | None) -> None:
    # `--html a.jsonl b.jsonl` is an easy slip, and must not cost a run.
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--html takes the page to write, such as report.html, not {html}.")
    if plots and plots.is_file():
        raise BadInput(f"--plots takes the folder to write into, such as figures, not the file {plots}.")
    if absent := [place for place in places if not place.exists()]:
        raise BadInput(f"There is no file or folder {absent[0]}.")
    contents = Library(places or (USUAL_FOLDERS if html or plots else RANKED_FOLDERS)).contents()
    for reason in contents.skipped.values():
        err.print(f"Skipped: {reason}", style="yellow")
    if not contents.runs:
        raise BadInput("There is no run to report on. Name a run file, or make one with `arena run`.")
    for league in () if html or plots else form_leagues(contents.runs.values()):
        show_league(league, out)
    if html:
        _write(html, map(str.encode, export_html(contents)))
    if plots:
        from arena.viewer.plots import draw_plots  # Matplotlib is slow to import.

        for name, image in draw_plots(contents).items():
            _write(plots / name, [image])


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    write_whole(path, pieces)
    out.print(one_line(f"Wrote {path}"))
