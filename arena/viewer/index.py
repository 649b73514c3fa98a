"""Each run file's figures, kept in the user's cache folder so that a new start need not read its transcripts.

An index is only ever a short cut. One that is stale, damaged or cannot be written costs time and nothing else.
"""

import os
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from pydantic_core import from_json, to_json

from arena.errors import ArenaError
from arena.files import write_whole
from arena.records import Header
from arena.reports.results import Listing, Results, Row, read_results
from arena.runs.attempts import Key
from arena.viewer.overview import Overview, overview_of
from threats.scenario import digest

# The code that makes the figures. After an edit to it, no index is trusted.
SOURCES = ("arena/**/*.py", "grader/**/*.py", "threats/**/rules.py")


def stamp_of(path: Path) -> tuple[int, ...]:
    """No program can set ctime, so this also changes when a file is edited and given its old size and date."""
    facts = path.stat()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def index_folder() -> Path:
    return user_cache_path("threat-arena") / "run-index"


def read_figures(path: Path, stamp: tuple[int, ...]) -> tuple[Results, Overview]:
    """`stamp` was taken before the file is read, so an episode that is added meanwhile leaves the index stale."""
    place = os.fsencode(path.resolve())
    file, head = index_folder() / digest(place), [place.hex(), *stamp, _code_version()]
    with suppress(OSError):
        first, _, body = file.read_bytes().partition(b"\n")
        if first == _first_line(head, body):
            return _decoded(from_json(body))
    results = read_results(path)
    overview = overview_of(results)
    with suppress(OSError, ArenaError):
        body = _encoded(results, overview)
        file.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.parent.mkdir(mode=0o700, exist_ok=True)  # An index names its cases' threats.
        _prune(file.parent)
        write_whole(file, [_first_line(head, body), b"\n", body])
    return results, overview


def _first_line(head: list[Any], body: bytes) -> bytes:
    return " ".join(map(str, [*head, zlib.crc32(body)])).encode()


@cache
def _code_version() -> str:
    files = sorted(file for pattern in SOURCES for file in Path(__file__).parents[2].glob(pattern))
    return digest(b"".join([version("threat-arena").encode(), *(file.read_bytes() for file in files)]))


@cache
def _prune(folder: Path) -> None:
    """Once for each process, the indexes of files that are gone are removed."""
    for file in folder.iterdir():
        with suppress(OSError, ValueError), file.open("rb") as index:
            if not Path(os.fsdecode(bytes.fromhex(index.readline().partition(b" ")[0].decode()))).exists():
                file.unlink()


def _encoded(results: Results, overview: Overview) -> bytes:
    episodes = [(key, listing, _fields(results.rows.get(key))) for key, listing in results.listing.items()]
    return to_json([results.header, episodes, results.cut_short, results.repeated, overview])


def _fields(row: Row | None) -> dict[str, Any] | None:
    """A technique's values are the episode's own but for one, and storing them all makes an index slow to read."""
    if row is None:
        return None
    return vars(row) | {
        "case": None,
        "by_technique": {name: each["removed"] for name, each in row.by_technique.items()},
    }


def _decoded(fields: list[Any]) -> tuple[Results, Overview]:
    header, episodes, cut_short, repeated, overview = fields
    results = Results(Header.model_validate(header), cut_short=cut_short, repeated={Key(*key) for key in repeated})
    for parts, listing, row in episodes:
        key = Key(*parts)
        results.listing[key] = Listing(*listing)
        if row:
            by_technique = {name: row["values"] | {"removed": share} for name, share in row["by_technique"].items()}
            results.rows[key] = Row(**row | {"case": key.case, "by_technique": by_technique})
    return results, Overview.model_validate(overview)
