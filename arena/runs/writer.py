"""Adding to a run file so that a crash at any moment loses nothing that was saved."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel

from arena.errors import BadInput
from arena.files import writing
from arena.records import EpisodeRecord, Header
from arena.runs.reader import read_episode_lines, read_header

# Tells whether this run will play the episode. It sees every one before the file changes, so it can refuse the file.
Planned = Callable[[EpisodeRecord], bool]


@contextmanager
def open_writer(path: Path, header: Header, planned: Planned) -> Iterator[Callable[[EpisodeRecord], None]]:
    """Start the file or take it up again, as its only writer, and give the function that saves an episode."""
    path = path.resolve()
    with ExitStack() as files:
        with writing(path):
            if path.exists() and not path.is_file():
                raise BadInput(f"{path} is not a regular file. Give --out a name such as runs/first.jsonl.")
            file = files.enter_context(_locked(path))
            if file.tell() == 0:
                _append(file, header)
            else:
                _check_same_run(path, header)
                if sum(_is_void(record, planned) for _, record in read_episode_lines(path)):
                    file = files.enter_context(_set_aside(path, planned))
                if not _ends_a_line(file):
                    file.write(b"\n")

        def save(record: EpisodeRecord) -> None:
            with writing(path):
                _append(file, record)

        yield save


def append_record(path: Path, header: Header, record: EpisodeRecord) -> None:
    """Add one episode to a file that others may add to as well. It is read only if a crash has torn its last line."""
    with writing(path), _locked(path, wait=True) as file:
        if file.seek(0, os.SEEK_END) == 0:
            _append(file, header)
        if _ends_a_line(file):
            return _append(file, record)
    with open_writer(path, header, lambda record: False) as save:
        return save(record)


def _check_same_run(path: Path, header: Header) -> None:
    try:
        differences = read_header(path).differences(header)
    except BadInput as error:
        raise BadInput(f"{error} It is left as it is: choose another --out.") from None
    if differences:
        raise BadInput(
            f"{path} holds a different run: {'; '.join(differences[:4])}. "
            "Use the same settings to resume it, or choose another --out."
        )


def _is_void(record: EpisodeRecord | None, planned: Planned) -> bool:
    """A torn line, or an error that is about to be played again."""
    return record is None or (planned(record) and record.stop_reason == "error")


@contextmanager
def _set_aside(path: Path, planned: Planned) -> Iterator[BinaryIO]:
    """Move void lines to a side file. The run file changes in one rename, and is locked before and after it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    with _locked(draft) as kept:
        try:
            kept.truncate(0)
            shutil.copymode(path, draft)
            _append(kept, read_header(path))
            with path.with_name(f"{path.name}.set-aside").open("ab") as aside:
                for line, record in read_episode_lines(path):
                    (aside if _is_void(record, planned) else kept).write(line.text.rstrip() + b"\n")
                _sync(aside)
            _sync(kept)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        yield kept


@contextmanager
def _locked(path: Path, *, wait: bool = False) -> Iterator[BinaryIO]:
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise BadInput(f"Another run is writing {path}. Wait for it, or choose another --out.") from None
        yield file


def _ends_a_line(file: BinaryIO) -> bool:
    file.seek(-1, os.SEEK_END)
    return file.read(1) == b"\n"


def _append(file: BinaryIO, line: BaseModel) -> None:
    file.write(line.model_dump_json().encode() + b"\n")
    _sync(file)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
