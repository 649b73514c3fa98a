"""One SQLite file for each curriculum. Any number of threads and processes may use it at once."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path

import platformdirs
from filelock import FileLock

from arena.errors import BadInput, SetupError

FORMAT = 1
MOST_CURRICULA = 1000
TIMEOUT_S = 60


def folder() -> Path:
    return Path(os.environ.get("ARENA_CURRICULA") or platformdirs.user_data_path("threat-arena") / "curricula")


def names() -> list[str]:
    return sorted(path.stem for path in folder().glob("*.sqlite"))


def path_of(name: str) -> Path:
    return folder() / f"{name}.sqlite"


@contextmanager
def transaction(name: str) -> Iterator[sqlite3.Connection]:
    """All of it is on disk when this ends, or none is. A new file comes with its tables, and no rows."""
    path = path_of(name)
    if not path.exists() and len(names()) >= MOST_CURRICULA:
        raise BadInput(f"There are {MOST_CURRICULA} curricula already. Use one of them, or delete some files.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite's own waiting polls ever more slowly, and starves some of many writers.
        with (
            FileLock(f"{path}.lock", timeout=TIMEOUT_S, poll_interval=0.005),
            closing(sqlite3.connect(path)) as db,
            db,
        ):
            db.execute("BEGIN IMMEDIATE")
            _prepare(db, name)
            yield db
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"Cannot use the curriculum in {path}: {error}. Mend it, or set ARENA_CURRICULA.") from None


def _prepare(db: sqlite3.Connection, name: str) -> None:
    [found] = db.execute("PRAGMA user_version").fetchone()
    if found == 0:
        for statement in (resources.files("arena.curriculum") / "schema.sql").read_text().split(";"):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT}")
    elif found != FORMAT:
        raise SetupError(f"The curriculum {name} has format {found}, and this arena reads {FORMAT}. Upgrade the arena.")
