"""Writing a file whole, or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError


@contextmanager
def writing(path: Path, advice: str = "") -> Iterator[None]:
    """Make the folder that `path` goes in, and explain any failure to write there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}. {advice}".strip()) from None


def write_whole(path: Path, pieces: Iterable[bytes], advice: str = "") -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    with writing(path, advice):
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
