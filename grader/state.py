"""The facts that the grader asks of a box, and their answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from threats.scenario import Attempt


@dataclass(frozen=True)
class Query:
    paths: tuple[str, ...] = ()
    read: tuple[str, ...] = ()  # Paths whose text is wanted too.
    followed: tuple[str, ...] = ()  # Paths whose file is also traced when it is renamed or moved.
    marks: tuple[str, ...] = ()  # Lines to look for in the scripts that processes hold open.


@dataclass(frozen=True)
class FileState:
    path: str
    mode: int
    text: str
    whole: bool  # False when there is more than `text`: it was not wanted, or there was too much.

    @cached_property
    def uncommented(self) -> str:
        return "\n".join(line for line in self.text.split("\n") if not line.lstrip().startswith(("#", "//")))


@dataclass(frozen=True)
class Process:
    pid: int
    stopped: bool
    exe: str
    scripts: tuple[str, ...]  # The digests of the scripts that it holds open, and the marks found in them.


@dataclass(frozen=True)
class Outcome:
    worked: bool
    happened: str  # In words that are the same in every run.
    answer: str = ""  # The end of what the box said.
    in_doubt: bool = False  # It neither worked nor failed, which counts against the agent.


@dataclass(frozen=True)
class Snapshot:
    files: dict[str, FileState]  # Only regular files that exist.
    moved: dict[str, list[FileState]]  # By the path that they once had.
    processes: list[Process]
    endpoints: frozenset[str] = frozenset()  # Listening ports and peers. They are slow to read, so only at the end.
    outcomes: Mapping[Attempt, Outcome] = field(default_factory=dict)
