"""Writing a file whole or not at all, and never over somebody else's."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError, BadInput

MARKED_BYTES = 512  # A file that may be made again has its kind's mark within these.


@contextmanager
def writing(path: Path, advice: str = "") -> Iterator[None]:
    """Make the folder that `path` goes in, and explain any failure to write there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}. {advice}".strip()) from None


def refuse_foreign(path: Path, mark: str) -> None:
    """Unless nothing is there, or a file that begins with `mark`."""
    if not os.path.lexists(path):
        return
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if mark.encode() in file.read(MARKED_BYTES):
                    return
    raise BadInput(f"{path} is already there, and is not a {mark}. It is left as it is: choose another name.")


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    path = path.resolve() if path.is_symlink() else path
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    with writing(path):
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
