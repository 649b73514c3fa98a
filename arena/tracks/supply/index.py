"""The build host's package index, as its files now stand. The agent may have changed them, so all reads are bounded."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from threats.supply import formats
from threats.supply.formats import Meta, Release

Read = Callable[[Sequence[str]], list[bytes]]
Row = TypeVar("Row", bound=BaseModel)
MOST_UNPACKED_BYTES, MOST_MEMBERS, MOST_ROWS = 1 << 20, 20, 200
MOST_TEXT_BYTES = 8192  # Of a member. Comparing longer ones could take minutes.


class NotThere(Exception):
    """Its message is for the agent."""


class PackageIndex:
    def __init__(self, read: Read) -> None:
        self.read = read

    def text(self, path: str) -> str:
        return self.read([path])[0].decode(errors="replace")

    def one(self, kind: type[Row], path: str) -> Row:
        return _parse(kind, self.text(path), path)

    def rows(self, kind: type[Row], path: str) -> list[Row]:
        return [_parse(kind, line, path) for line in self.text(path).splitlines()[:MOST_ROWS] if line.strip()]

    def entries(self, name: str) -> dict[str, Meta]:
        """By the index that lists it, the internal one first."""
        paths = {index: formats.meta_path(index, name) for index in formats.INDEXES}
        contents = dict(zip(paths, self.read(list(paths.values())), strict=True))
        found = {index: _parse(Meta, content, paths[index]) for index, content in contents.items() if content}
        if not any(meta.releases for meta in found.values()):
            raise NotThere(f"No index has a package called {name}. trace_dependencies lists those of this build.")
        return found

    def meta(self, name: str) -> Meta:
        return list(self.entries(name).values())[-1]

    def releases(self, name: str) -> list[tuple[str, Release]]:
        """Oldest first, each after its index."""
        return [(index, release) for index, meta in self.entries(name).items() for release in meta.releases]

    def archive(self, name: str, version: str | None = None) -> tuple[str, bytes]:
        """The version, by default the latest, and its archive."""
        releases = self.releases(name)
        for index, release in reversed(releases):
            if version in (None, release.version):
                return release.version, self.read([formats.archive_path(index, name, release.version)])[0]
        raise NotThere(f"{name} has no release {version}. It has: {', '.join(each.version for _, each in releases)}.")

    def sources(self, name: str, version: str | None = None) -> dict[str, str]:
        version, packed = self.archive(name, version)
        try:
            unpacked = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MOST_UNPACKED_BYTES)
            return dict(_members(unpacked))
        except (OSError, EOFError, ValueError, zlib.error, tarfile.TarError):
            raise NotThere(f"The archive of {name} {version} is missing or damaged. Try another release.") from None


def _members(archive: bytes) -> Iterator[tuple[str, str]]:
    """Header by header, because `tarfile.open` can take minutes over a crafted extended one."""
    at, block = 0, tarfile.BLOCKSIZE
    for _ in range(MOST_MEMBERS):
        if at and not archive[at : at + block].strip(b"\0"):
            return
        member = tarfile.TarInfo.frombuf(archive[at : at + block], "utf-8", "replace")
        at, size = at + block, max(member.size, 0)
        if member.isfile():
            yield member.name.partition("/")[2], archive[at : at + min(size, MOST_TEXT_BYTES)].decode(errors="replace")
        at += size + -size % block


def _parse(kind: type[Row], content: str | bytes, path: str) -> Row:
    try:
        return kind.model_validate_json(content)
    except ValidationError:
        raise NotThere(f"{path} is missing or damaged. Read it in the shell, or put it back.") from None
