"""The users of a box, as its /etc/passwd lists them now."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from arena.box.supervisor.files import Files

_ENTRY = re.compile(r"^([^:#\n]+):[^:\n]*:([0-9]{1,5}):([0-9]{1,5}):[^:\n]*:([^:\n]*):([^:\n]*)$", re.MULTILINE)
_GROUP = re.compile(r"^[^:#\n]+:[^:\n]*:([0-9]{1,5}):(.+)$", re.MULTILINE)
MAX_GROUPS = 30


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    gid: int
    home: str
    shell: str
    groups: tuple[int, ...] = ()  # Besides its own.


ROOT = Account("root", 0, 0, "/root", "/bin/bash")


def read_accounts(files: Files) -> Mapping[str, Account]:
    return _parse(files.read("/etc/passwd"), files.read("/etc/group"))


@lru_cache(maxsize=1)
def _parse(passwd: str, group: str) -> Mapping[str, Account]:
    groups: dict[str, list[int]] = {}
    for gid, members in _GROUP.findall(group):
        for member in members.split(","):
            groups.setdefault(member, []).append(int(gid))
    listed = {
        name: Account(name, int(uid), int(gid), home, shell, tuple(groups.get(name, [])[:MAX_GROUPS]))
        for name, uid, gid, home, shell in reversed(_ENTRY.findall(passwd))  # The first entry of a name counts.
    }
    return {"root": ROOT} | dict(reversed(listed.items()))


def find_account(files: Files, name_or_uid: str) -> Account | None:
    accounts = read_accounts(files)
    return accounts.get(name_or_uid) or next((each for each in accounts.values() if str(each.uid) == name_or_uid), None)
