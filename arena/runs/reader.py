"""Reading a run file, one line in memory at a time."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from arena.errors import BadInput
from arena.runs.records import EpisodeRecord, Header


def read_header(path: Path) -> Header:
    for _, line in _lines(path):
        try:
            return Header.model_validate_json(line)
        except ValidationError as error:
            raise BadInput(
                f"{path} is not a run file of format 1 (UTF-8 JSON Lines). In its first line: {_problem(error)}."
            ) from None
    raise BadInput(f"{path} is empty.")


def read_episodes(path: Path) -> Iterator[EpisodeRecord]:
    return (record for _, record in read_episode_lines(path) if record)


def read_episode_lines(path: Path) -> Iterator[tuple[bytes, EpisodeRecord | None]]:
    """Each line after the header with its episode, which is None for a last line that a crash cut short."""
    lines = _lines(path)
    next(lines, None)
    for number, line in lines:
        try:
            yield line, EpisodeRecord.model_validate_json(line)
        except ValidationError as error:
            if line.endswith(b"\n") or error.errors()[0]["type"] != "json_invalid":
                raise BadInput(
                    f"{path}, line {number}, is not an episode: {_problem(error)}. Repair or delete that line."
                ) from None
            yield line, None


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if (text := line.removeprefix(codecs.BOM_UTF8)).strip():
                    yield number, text
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def _problem(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    return f"{where}: {first['msg']}" if where else first["msg"]
