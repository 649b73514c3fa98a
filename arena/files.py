"""Writing a file whole, or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from arena.errors import ArenaError


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
