"""The facts that the grader asks of a box, and their answers."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Query:
    paths: tuple[str, ...] = ()
    read: tuple[str, ...] = ()  # Paths whose text is wanted too.
    followed: tuple[str, ...] = ()  # Paths whose file is also traced when it is renamed or moved.
    marks: tuple[str, ...] = ()  # Lines to look for in the scripts that processes hold open.
    requests: tuple[tuple[int, str], ...] = ()  # Port and text, sent from outside the box.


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
class Snapshot:
    files: dict[str, FileState]  # Only regular files that exist.
    moved: dict[str, list[FileState]]  # By the path that they once had.
    processes: list[Process]
    answers: dict[int, str]
    endpoints: frozenset[str] = frozenset()  # Listening ports and peers. They are slow to read, so only at the end.
