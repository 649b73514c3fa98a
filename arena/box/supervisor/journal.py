"""The log files, read as if they were a journal."""

import contextlib
import json
import os
import posixpath
import re
import time
import zlib
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from arena.box.supervisor import pins
from arena.box.supervisor.accounts import find_account
from arena.box.supervisor.files import Files
from arena.box.supervisor.units import Unit

MAX_BYTES = 16 << 20
# The file of each facility. Syslog has the rest, and usually a copy of all but auth.log.
FILES = {"auth": "auth.log", "cron": "cron.log", "kern": "kern.log", "mail": "mail.log", "user": "user.log"}
LAYOUTS = {
    "short": "%b %d %H:%M:%S",
    "short-precise": "%b %d %H:%M:%S.{:06}",
    "short-iso": "%Y-%m-%dT%H:%M:%S+0000",
    "short-iso-precise": "%Y-%m-%dT%H:%M:%S.{:06}+0000",
    "short-full": "%a %Y-%m-%d %H:%M:%S UTC",
}
_ADM = 4  # The group that may read the logs.
_FILE = re.compile(rf"(syslog|{'|'.join(map(re.escape, FILES.values()))})(?:\.([0-9]{{1,3}}))?(\.gz)?")
_LINE = re.compile(r"([12]\d{3}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) (\S+) ([^\s:\[]*)(?:\[(\d+)\])?:? ?(.*)")
_OTHER_TAGS = {"cron.service": ("CRON",), "ssh.service": ("sftp-server", "internal-sftp")}


class Entry(NamedTuple):
    when: float
    host: str
    tag: str
    pid: str
    message: str

    def formatted(self, layout: str, *, with_host: bool = True) -> str:
        micros = round(self.when * 10**6)
        if layout == "cat":
            return self.message
        if layout.startswith("json"):
            fields = {"__REALTIME_TIMESTAMP": str(micros), "_HOSTNAME": self.host, "SYSLOG_IDENTIFIER": self.tag}
            fields |= ({"_PID": self.pid} if self.pid else {}) | {"MESSAGE": self.message}
            return (
                json.dumps(fields, indent="\t")
                if layout == "json-pretty"
                else json.dumps(fields, separators=(",", ":"))
            )
        stamp = time.strftime(LAYOUTS[layout].format(micros % 10**6), time.gmtime(self.when))
        return f"{stamp} {f'{self.host} ' * with_host}{self.tag}{f'[{self.pid}]' * bool(self.pid)}: {self.message}"


class Journal(NamedTuple):
    entries: list[Entry]  # Oldest first.
    by_file: dict[str, list[Entry]]
    disk_bytes: int
    gaps: list[str]  # What could not be read.


def may_read(files: Files, uid: int) -> bool:
    return uid == 0 or bool((account := find_account(files, str(uid))) and _ADM in (account.gid, *account.groups))


def read_journal(files: Files, max_bytes: int = MAX_BYTES) -> Journal:
    """The newest files are read first. None gets more than half of `max_bytes`, so one flood cannot hide the rest."""
    found = filter(None, map(_FILE.fullmatch, files.names("/var/log")))
    by_file: dict[str, list[Entry]] = {}
    gaps, left, disk_bytes = [], max_bytes, 0
    for name in sorted(found, key=lambda name: (int(name[2] or 0), name[1] != "auth.log", name[1] != "syslog")):
        path = f"/var/log/{name[0]}"
        data, size, is_whole = _read(files, path, min(left, max_bytes // 2))
        left, disk_bytes = left - len(data), disk_bytes + size
        entries, unread = _parse(data.decode(errors="replace"))
        by_file[name[1]] = entries + by_file.get(name[1], [])
        if not is_whole:
            gaps.append(f"Not all of {path} was read: it is damaged, or the logs are too large for this stand-in.")
        elif unread:
            gaps.append(f"{unread} lines of {path} are left out, as they are not in rsyslog's form.")
    merged = list(by_file.get("syslog", []))
    seen = set(merged)
    merged += [entry for name in FILES.values() for entry in by_file.get(name, []) if entry not in seen]
    return Journal(sorted(merged, key=lambda entry: entry.when), by_file, disk_bytes, gaps)


def unit_filter(units: Iterable[Unit]) -> Callable[[Entry], bool]:
    """The files do not say which unit wrote a line, so this goes by the names that its programs log under."""
    names, tags = set(), set()
    for unit in units:
        names.add(unit.name)
        if unit.kind == "service":
            programs = [posixpath.basename(command.words[0]) for command in unit.commands("ExecStart", {})]
            tags |= {unit.name.removesuffix(".service"), *_OTHER_TAGS.get(unit.name, ())}
            tags |= {unit.get("SyslogIdentifier")} if unit.get("SyslogIdentifier") else {*programs}

    def is_theirs(entry: Entry) -> bool:
        if entry.tag == "systemd":
            return any(word.rstrip(":.") in names for word in entry.message.split())
        return entry.tag in tags

    return is_theirs


def _read(files: Files, path: str, max_bytes: int) -> tuple[bytes, int, bool]:
    """The text, or the end of a long one; the file's size; and whether that is all of it."""
    if (pinned := files.pin(path)) is None:
        return b"", 0, True
    size = pinned.info.st_size
    with pins.closing(pinned.fd), contextlib.suppress(OSError, zlib.error):
        if max_bytes > 0 and path.endswith(".gz"):
            unzip = zlib.decompressobj(zlib.MAX_WBITS | 16)
            return unzip.decompress(pins.read(pinned.fd, min(size, max_bytes)), max_bytes), size, unzip.eof
        if max_bytes > 0 and (fd := pins.open_to_read(pinned.fd)) is not None:
            with pins.closing(fd):
                return os.pread(fd, min(size, max_bytes), max(0, size - max_bytes)), size, size <= max_bytes
    return b"", size, not size


def _parse(text: str) -> tuple[list[Entry], int]:
    entries, unread = [], 0
    for line in re.finditer(r".+", text):
        try:
            if found := _LINE.match(line[0]):
                stamp, host, tag, pid, message = found.groups("")
                entries.append(Entry(datetime.fromisoformat(stamp).timestamp(), host, tag, pid, message))
            unread += not found
        except ValueError:
            unread += 1
    return entries, unread
