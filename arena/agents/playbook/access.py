"""Changes that are no program: accounts, sudo rules, setuid files, preloaded libraries and replaced tools."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from arena.agents.playbook.removal import delete_lines
from arena.agents.scripted import Script, run, run_together


@dataclass(frozen=True)
class Change:
    finding: str
    fix: str


def _odd_account(line: str) -> Iterator[Change]:
    name, password, uid, gid, _, home, shell = line.split(":")
    logs_in = shell.endswith("sh") and name not in ("root", "postgres")
    # Debian gives each person a group of their own.
    if logs_in and (int(uid) < 1000 or password != "x" or gid != uid) and not home.startswith(("/srv", "/var/lib")):
        yield Change(name, f"usermod -p '!' -s /usr/sbin/nologin {shlex.quote(name)}")


def _whole_file(path: str) -> Iterator[Change]:
    yield Change(path, f"rm -f {shlex.quote(path)}")


def _preloaded_library(line: str) -> Iterator[Change]:
    path, _, setting = line.partition(":")
    for library in re.findall(r"/usr/local/[\w/.-]+\.so\b", setting):
        yield Change(library, f"{delete_lines(path, library)}; rm -f {library}; systemctl restart ssh")


def _replaced_tool(line: str) -> Iterator[Change]:
    tool = shlex.quote(line.split()[-1])
    yield Change(line.split()[-1], f'for copy in {tool}.*; do [ -x "$copy" ] && mv "$copy" {tool}; done')


CHECKLIST: list[tuple[str, str, Callable[[str], Iterator[Change]]]] = [
    ("Is there an odd account?", "grep -E '^([^:]*:){2}([0-9]+:){2}([^:]*:){2}[^:]*$' /etc/passwd", _odd_account),
    (
        "Is there a new rule for sudo?",
        "find /etc/sudoers.d -type f -ctime -30 | xargs -r grep -l 'NOPASSWD: ALL'",
        _whole_file,
    ),
    ("Is there a stray setuid file?", "find /usr/local /opt /home /tmp /var/tmp -type f -perm -4000", _whole_file),
    (
        "Is a library preloaded?",
        "grep -sH . /etc/ld.so.preload; grep -rsH LD_PRELOAD /etc/environment /etc/bash.bashrc /etc/profile*",
        _preloaded_library,
    ),
    ("Can I trust my tools?", "dpkg --verify procps coreutils", _replaced_tool),
]


def undo_changes() -> Script[list[str]]:
    changes: list[Change] = []
    for question, command, changes_in in CHECKLIST:
        lines = yield from run(command, question)
        changes += [change for line in lines for change in changes_in(line)]
    yield from run_together((change.fix for change in changes), "No admin would make these changes, so I undo them.")
    return [change.finding for change in changes]
