"""Adding to a run file so that a crash at any moment loses nothing that was saved."""

import fcntl
import os
import shutil
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from io import FileIO
from pathlib import Path

from pydantic import ValidationError

from arena.errors import BadInput
from arena.files import writing
from arena.records import EpisodeRecord, Header, Step
from arena.runs.limits import excess
from arena.runs.reader import read_attempts, read_episode_lines, read_header, read_lines

ABRIDGED_CHARS = 2_000


class Writer:
    """The only writer of its file, from `open_writer`."""

    def __init__(self, path: Path, files: ExitStack) -> None:
        self._path, self._files = path, files
        self._file = files.enter_context(_locked(path))

    def begin(self, header: Header) -> None:
        """Nothing changes before this, so a run can still refuse the file."""
        with writing(self._path):
            if not _size(self._file):
                return _append(self._file, header.model_dump_json().encode())
            _mend(self._path, self._file)
            saved = read_header(self._path)
            planned = max((saved.planned or 0) // saved.repeats * header.repeats, header.planned or 0) or None
            if (planned, header.repeats) != (saved.planned, saved.repeats):
                self._rewrite(saved.model_copy(update={"planned": planned, "repeats": header.repeats}))
            return None

    def save(self, record: EpisodeRecord) -> None:
        with writing(self._path):
            _append(self._file, encoded(record))

    def set_aside_errors(self) -> None:
        """Only those that a later line repeats, so that no crash can make a replayed episode look like a first try."""
        if void := {position for attempt in read_attempts(self._path) for position in attempt.carried}:
            with writing(self._path):
                self._rewrite(read_header(self._path), void)

    def _rewrite(self, header: Header, void: Container[int] = ()) -> None:
        """The run file changes in one rename, and is locked before and after it."""
        path, lines = self._path, read_lines(self._path)
        draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
        file = self._files.enter_context(_locked(draft))
        try:
            shutil.copymode(path, draft)
            with draft.open("wb") as kept:
                kept.write(header.model_dump_json().encode() + b"\n")
                next(lines)
                for line in lines:
                    if line.offset in void:
                        _set_aside(path, line.text)
                    else:
                        kept.write(line.text.rstrip() + b"\n")
            os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        self._file = file


@contextmanager
def open_writer(path: Path, header: Header) -> Iterator[Writer]:
    """For a new file, or for one of the same run."""
    path = path.resolve()
    with ExitStack() as files:
        with writing(path):
            _refuse_special(path)
            writer = Writer(path, files)
            if is_started(path):
                check_same_run(path, header)
        yield writer


def is_started(path: Path) -> bool:
    _refuse_special(path)
    return os.path.exists(path) and path.stat().st_size > 0  # noqa: PTH110 (It gives False where pathlib would raise.)


def _refuse_special(path: Path) -> None:
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110
        raise BadInput(f"{path} is not a regular file. Give --out a name such as runs/first.jsonl.")


def append_record(path: Path, header: Header, record: EpisodeRecord) -> None:
    """Add one episode to a file that others may add to as well. It is read only if a crash has torn its last line."""
    with writing(path), _locked(path, wait=True) as file:
        if not _size(file):
            _append(file, header.model_dump_json().encode())
        elif not _ends_a_line(file):
            check_same_run(path, header)
            _mend(path, file)
        _append(file, encoded(record))


def check_same_run(path: Path, header: Header, *, any_image: bool = False) -> None:
    try:
        saved = read_header(path)
    except BadInput as error:
        raise BadInput(f"{error} It is left as it is: choose another --out.") from None
    if (made_by := saved.versions.get("arena")) != header.versions.get("arena"):
        raise BadInput(
            f"{path} was started by version {made_by} of the arena, and only that version can add to it. "
            "Choose another --out. The file can still be reported on, compared and exported."
        )
    if any_image:
        saved.versions.pop("image", None)
    if differences := saved.differences(header):
        raise BadInput(
            f"{path} holds a different run: {'; '.join(differences)}. "
            "Resume it with what it was started with, or choose another --out."
        )
    if header.repeats < saved.repeats:
        raise BadInput(
            f"{path} plays each case {saved.repeats} times. Resume it with --repeats {saved.repeats} or more."
        )


def _mend(path: Path, file: FileIO) -> None:
    """Set aside a last line that a crash cut short, and end one that an editor left open."""
    for line, record in read_episode_lines(path):
        if record is None:
            _set_aside(path, line.text)
            file.truncate(line.offset)
    if not _ends_a_line(file):
        _append(file, b"")


def encoded(record: EpisodeRecord) -> bytes:
    """An agent chooses what its steps hold, and must not be able to write a line that makes the file unreadable."""
    line = record.model_dump_json().encode()
    try:
        if not excess(line + b"\n") and EpisodeRecord.model_validate_json(line):
            return line
    except ValidationError:  # The arguments are nested too deeply.
        pass
    steps = [_abridged(step, checked=record.shell and step.done and bool(step.tool)) for step in record.steps]
    return record.model_copy(update={"steps": steps, "abridged": True}).model_dump_json().encode()


def _abridged(step: Step, *, checked: bool) -> Step:
    """The last call holds the verdict, and its tool has limited its arguments."""
    texts = {name: value[:ABRIDGED_CHARS] for name, value in step if isinstance(value, str)}
    return step.model_copy(update=texts | {"args": step.args if checked else {}, "rejected": []})


def _set_aside(path: Path, line: bytes) -> None:
    with path.with_name(f"{path.name}.set-aside").open("ab", buffering=0) as aside:
        _append(aside, line.rstrip())


@contextmanager
def _locked(path: Path, *, wait: bool = False) -> Iterator[FileIO]:
    """With no buffer, which after a failed write would fail again when the file is closed."""
    while True:
        with path.open("a+b", buffering=0) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                raise BadInput(f"Another run is writing {path}. Wait for it, or choose another --out.") from None
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):  # Or the last writer has just replaced it.
                yield file
                return


def _size(file: FileIO) -> int:
    return file.seek(0, os.SEEK_END)


def _ends_a_line(file: FileIO) -> bool:
    file.seek(-1, os.SEEK_END)
    return file.read(1) == b"\n"


def _append(file: FileIO, line: bytes) -> None:
    """All of the line or none, so that one which is saved once the disk has room does not follow half of this."""
    end, rest = _size(file), memoryview(line + b"\n")
    try:
        while rest:
            rest = rest[file.write(rest) :]
        os.fsync(file.fileno())
    except OSError:
        file.truncate(end)
        raise
