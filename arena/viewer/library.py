"""The run files in some folders, each read again only when it changes."""

import os
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.errors import BadInput
from arena.text import one_line
from arena.viewer.index import stamp_of
from arena.viewer.run import Run

USUAL_FOLDERS = (Path("benchmarks"), Path("runs"))
# A leaderboard also has the built-in agents' runs, if this is a checkout.
RANKED_FOLDERS = (Path(__file__).parents[2] / "benchmarks", *USUAL_FOLDERS)
SUFFIXES = (".jsonl", ".json")


@dataclass
class Contents:
    """Both by the name that a file is shown under."""

    runs: dict[str, Run] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


class Library:
    def __init__(self, places: Sequence[Path]) -> None:
        """Each place is a file or a folder, and need not exist yet."""
        self._places = places
        self._lock = threading.Lock()
        self._read: dict[tuple[str, Path, tuple[int, ...]], Run | str] = {}

    def contents(self) -> Contents:
        contents, read = Contents(), {}
        with self._lock:
            for name, path in _named(list({path.resolve(): path for path in self._files(contents)}.values())):
                try:
                    key = name, path, stamp_of(path)
                except OSError as error:
                    contents.skipped[name] = f"Cannot read {name}: {error.strerror}."
                    continue
                read[key] = found = self._read.get(key) or _open(*key)
                if isinstance(found, Run):
                    contents.runs[name] = found
                else:
                    contents.skipped[name] = found
            self._read = read
        return contents

    def _files(self, contents: Contents) -> Iterator[Path]:
        for place in self._places:
            try:
                inside = sorted(place.iterdir()) if place.is_dir() else []
                runs = [path for path in inside if path.suffix.lower() in SUFFIXES]
                # A link to nothing is kept, so that it gets named.
                yield from (
                    path for path in [place, *runs] if path.is_file() or (path.is_symlink() and not path.exists())
                )
            except OSError as error:
                contents.skipped[one_line(place.name)] = f"Cannot read {one_line(place.name)}: {error.strerror}."


def _named(paths: list[Path]) -> Iterator[tuple[str, Path]]:
    """With no more of its path than tells it from the others, since an exported page leaves this machine."""
    shared = Counter(path.name for path in paths)
    for path in paths:
        namesakes = [other.resolve() for other in paths if other.name == path.name] if shared[path.name] > 1 else []
        name = path.resolve().relative_to(os.path.commonpath(namesakes)) if namesakes else path.name
        yield one_line(str(name)), path


def _open(name: str, path: Path, stamp: tuple[int, ...]) -> Run | str:
    try:
        return Run(name, path, stamp)
    except BadInput as error:
        return one_line(str(error).replace(str(path), name))
