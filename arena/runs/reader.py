"""Reading a run file, one line in memory at a time."""

import codecs
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from arena.errors import BadInput
from arena.records import EpisodeRecord, Header
from arena.runs.attempts import Attempt, attempt_at, counted
from arena.runs.limits import MAX_LINE_BYTES, excess, problem_in
from arena.runs.migration import filled_in

BUFFER_BYTES = 1 << 20  # Lines are long.


class Line(NamedTuple):
    number: int
    offset: int
    text: bytes


def read_header(path: Path) -> Header:
    for line in _lines_of_run(path):
        try:
            return Header.model_validate_json(line.text)
        except ValidationError as error:
            if path.suffix.lower() == ".eval":
                raise BadInput(
                    f"{path} is a log of Inspect's. Convert it with `arena export LOG --out FILE`."
                ) from None
            raise BadInput(
                f"{path} is not a run file of format 1 (UTF-8 JSON Lines). In its first line: {problem_in(error)}."
            ) from None
    raise BadInput(f"{path} is empty.")


def read_episodes(path: Path | str) -> Iterator[EpisodeRecord]:
    """One for each case and repeat: the scored attempt that began first, or else the last error."""
    yield from read_counted(Path(path), read_attempts(Path(path)))


def read_attempts(path: Path) -> list[Attempt]:
    """Those that count."""
    return counted(attempt_at(line.offset, record) for line, record in read_episode_lines(path) if record)


def read_counted(path: Path, attempts: list[Attempt]) -> Iterator[EpisodeRecord]:
    wanted = {attempt.position: attempt for attempt in attempts}
    for line in read_lines(path) if wanted else ():
        if attempt := wanted.pop(line.offset, None):
            record = _read_again(path, line.text)
            record.replays = attempt.replays
            yield record
    if wanted:
        raise _changed(path)


def read_episode_lines(path: Path) -> Iterator[tuple[Line, EpisodeRecord | None]]:
    """Each line after the header with its episode, which is None for a last line that a crash cut short."""
    lines = _lines_of_run(path)
    next(lines, None)
    for line in lines:
        try:
            yield line, filled_in(EpisodeRecord.model_validate_json(line.text.rstrip()))
        except ValidationError as error:
            if not _is_cut_short(line, error, lines):
                raise BadInput(
                    f"{path}, line {line.number}, is not an episode: {problem_in(error)}. Repair or delete that line."
                ) from None
            yield line, None


def _is_cut_short(line: Line, error: ValidationError, later: Iterator[Line]) -> bool:
    if error.error_count() > 1:
        return False
    [problem] = error.errors()
    if not line.text.endswith(b"\n"):
        return problem["type"] == "json_invalid"
    # An editor ends the last line when it saves.
    return "EOF while parsing" in problem["msg"] and next(later, None) is None


def read_episode_at(path: Path, offset: int) -> EpisodeRecord:
    return _read_again(path, next((line.text for line in read_lines(path, offset)), b""))


def _read_again(path: Path, text: bytes) -> EpisodeRecord:
    try:
        return filled_in(EpisodeRecord.model_validate_json(text))
    except ValidationError:
        raise _changed(path) from None


def _changed(path: Path) -> BadInput:
    return BadInput(f"{path.name} has changed while it was being read. Try again.")


def _lines_of_run(path: Path) -> Iterator[Line]:
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (It gives False where pathlib would raise.)
        raise BadInput(f"{path} is not a regular file. A run file is read more than once, so give its own name.")
    return read_lines(path)


def read_lines(path: Path, offset: int = 0) -> Iterator[Line]:
    try:
        with path.open("rb", BUFFER_BYTES) as file:
            if offset:  # A pipe cannot seek, even to its start.
                file.seek(offset)
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
                if limit := excess(line):
                    raise BadInput(f"{path}, line {number}, is over the limit of {limit}. Delete that line.")
                if (text := line.removeprefix(codecs.BOM_UTF8)) and not text.isspace():
                    yield Line(number, offset, text)
                offset += len(line)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
