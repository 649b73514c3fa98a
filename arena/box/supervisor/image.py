"""What only the image knows: its accounts' numbers, and its packages' versions and files."""

import os
import re
from functools import cached_property

from arena.box import limits
from arena.box.supervisor.files import Files
from arena.errors import BoxError

STATUS, INFO = "/var/lib/dpkg/status", "/var/lib/dpkg/info"
NOBODY = 65534
_FACT = re.compile("⟦(arch|machine|older|uid|version) ([^⟧]*)⟧")
_FIELD = re.compile(r"^([\w-]+): (.*)", re.M)
_NUMBERED = re.compile(r"^([^:\n]+):[^:]*:(\d+)", re.M)
_UPDATED = re.compile(r"(.*)([+~]deb\d+u)(\d+)(\+b\d+)?")


class Image:
    def __init__(self, files: Files) -> None:
        """It is only for use before the box starts."""
        self._files = files
        self.uids, self.gids = self._numbers("/etc/passwd"), self._numbers("/etc/group")
        self._packages: dict[str, dict[str, str]] = {}

    def fill(self, text: str) -> str:
        """See `machine.of_image`."""
        return _FACT.sub(lambda found: self._fact(found[1], found[2]), text) if "⟦" in text else text

    def files_of(self, package: str) -> tuple[str, list[str]]:
        """dpkg's list of a package's files, and the regular files that an upgrade replaces."""
        fields = self._fields(package)
        stem = f"{INFO}/{package}" + (f":{fields['Architecture']}" if fields.get("Multi-Arch") == "same" else "")
        sums = self._files.read(f"{stem}.md5sums").splitlines()
        return f"{stem}.list", [f"{stem}.md5sums", *(f"/{line.partition('  ')[2]}" for line in sums)]

    def _fact(self, fact: str, name: str) -> str:
        if fact == "machine":
            return os.uname().machine
        if fact == "uid":
            return str(self.uids.get(name, NOBODY))
        value = self._fields(name)["Architecture" if fact == "arch" else "Version"]
        return _version_before(value) if fact == "older" else value

    def _fields(self, package: str) -> dict[str, str]:
        if package not in self._packages:
            start = self._status.find(f"\nPackage: {package}\n".encode())
            if start < 0:
                raise BoxError(f"The image has no package {package[:40]!r}.")
            entry = self._status[start : self._status.find(b"\n\n", start)].decode()
            self._packages[package] = dict(_FIELD.findall(entry))
        return self._packages[package]

    @cached_property
    def _status(self) -> bytes:
        return b"\n" + self._files.read_bytes(STATUS, limits.BYTES_PER_FILE)

    def _numbers(self, table: str) -> dict[str, int]:
        rows = _NUMBERED.findall(self._files.read(table))
        return {name: int(number) for name, number in rows}


def _version_before(version: str) -> str:
    """Debian counts the updates to a stable release's package as +deb12u1, +deb12u2 and so on."""
    if not (found := _UPDATED.fullmatch(version)):
        return f"{version}~1"
    first, mark, count = found[1], found[2], int(found[3])
    return first if count == 1 and mark.startswith("+") else f"{first}{mark}{count - 1}"
