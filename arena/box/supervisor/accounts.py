"""The users of a box, as its /etc/passwd lists them now."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from arena.box.supervisor.files import Files

_ENTRY = re.compile(r"^([^:#\n]+):[^:\n]*:([0-9]{1,5}):([0-9]{1,5}):[^:\n]*:([^:\n]*):([^:\n]*)$", re.MULTILINE)


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    gid: int
    home: str
    shell: str


ROOT = Account("root", 0, 0, "/root", "/bin/bash")


def read_accounts(files: Files) -> Mapping[str, Account]:
    return _parse(files.read("/etc/passwd"))


@lru_cache(maxsize=1)
def _parse(passwd: str) -> Mapping[str, Account]:
    entries = _ENTRY.findall(passwd)
    listed = {name: Account(name, int(uid), int(gid), home, shell) for name, uid, gid, home, shell in entries}
    return {"root": ROOT} | listed
