"""A saved run of either format, for reading only."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from arena.errors import BadInput
from arena.records import EpisodeRecord, Header
from arena.runs.agentrology import read_agentrology
from arena.runs.reader import read_episode_at, read_episode_lines, read_header


class Source(Protocol):
    header: Header

    def episodes(self) -> Iterator[tuple[int, EpisodeRecord | None]]:
        """Each after its position. None is a last line that a crash cut short."""

    def episode_at(self, position: int) -> EpisodeRecord: ...


class _Ours:
    def __init__(self, path: Path) -> None:
        self.header = read_header(path)
        self._path = path

    def episodes(self) -> Iterator[tuple[int, EpisodeRecord | None]]:
        return ((line.offset, record) for line, record in read_episode_lines(self._path))

    def episode_at(self, position: int) -> EpisodeRecord:
        return read_episode_at(self._path, position)


class _Agentrology:
    def __init__(self, path: Path) -> None:
        self.header, self._records = read_agentrology(path)

    def episodes(self) -> Iterator[tuple[int, EpisodeRecord | None]]:
        return enumerate(self._records)

    def episode_at(self, position: int) -> EpisodeRecord:
        return self._records[position]


def open_source(path: Path) -> Source:
    try:
        return _Ours(path)
    except BadInput:
        if path.suffix.lower() != ".json":
            raise
    return _Agentrology(path)
