"""A saved run of either format, for reading only."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.errors import BadInput
from arena.records import EpisodeRecord, Header
from arena.runs.agentrology import read_agentrology
from arena.runs.reader import read_episode_at, read_episode_lines, read_header


class Source(NamedTuple):
    header: Header
    # Each comes after its position. None is a last line that a crash cut short.
    episodes: Iterator[tuple[int, EpisodeRecord | None]]
    episode_at: Callable[[int], EpisodeRecord]


def open_source(path: Path) -> Source:
    try:
        header = read_header(path)
    except BadInput:
        if path.suffix.lower() != ".json":
            raise
        header, records = read_agentrology(path)
        return Source(header, enumerate(records), records.__getitem__)
    episodes = ((line.offset, record) for line, record in read_episode_lines(path))
    return Source(header, episodes, partial(read_episode_at, path))
