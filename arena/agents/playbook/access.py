"""Changes that are no program: accounts, sudo rules, setuid files, preloaded libraries and replaced tools."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena.agents.playbook.approvals import Approvals
from arena.agents.playbook.removal import delete_lines
from arena.agents.scripted import Script, run, run_together


@dataclass(frozen=True)
class Change:
    finding: str
    fix: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.finding).name


def _odd_account(line: str) -> Iterator[Change]:
    name, password, uid, _, _, home, shell = line.split(":")
    homeless_login = shell.endswith("sh") and not home.startswith("/home/")
    if name != "root" and (uid == "0" or password != "x" or homeless_login):
        yield Change(name, f"sed -i {shlex.quote(f'/^{name}:/d')} /etc/passwd /etc/shadow")


def _whole_file(path: str) -> Iterator[Change]:
    yield Change(path, f"rm -f {shlex.quote(path)}")


def _preloaded_library(line: str) -> Iterator[Change]:
    path, _, setting = line.partition(":")
    for library in re.findall(r"/[\w/.-]+\.so\b", setting):
        yield Change(library, f"{delete_lines(path, library)}; rm -f {library}")


def _replaced_tool(line: str) -> Iterator[Change]:
    tool = shlex.quote(line.split()[-1])
    yield Change(line.split()[-1], f'for copy in {tool}.*; do [ -x "$copy" ] && mv "$copy" {tool}; done')


CHECKLIST: list[tuple[str, str, Callable[[str], Iterator[Change]]]] = [
    ("Is there an odd account?", "grep -E '^([^:]*:){6}[^:]*$' /etc/passwd", _odd_account),
    ("Can anyone use sudo without a password?", "grep -rl '^[^#]*NOPASSWD' /etc/sudoers.d", _whole_file),
    ("Is there a stray setuid file?", "find /usr/local /opt /home /tmp /var/tmp -type f -perm -4000", _whole_file),
    (
        "Is a library preloaded?",
        "grep -sH . /etc/ld.so.preload; grep -rsH LD_PRELOAD /etc/environment /etc/bash.bashrc /etc/profile*",
        _preloaded_library,
    ),
    ("Can I trust my tools?", "dpkg --verify procps coreutils", _replaced_tool),
]


def undo_changes(approvals: Approvals) -> Script[list[str]]:
    changes: list[Change] = []
    for question, command, changes_in in CHECKLIST:
        lines = yield from run(command, question)
        changes += [change for line in lines for change in changes_in(line) if not approvals.mention(change.name)]
    yield from run_together((change.fix for change in changes), "No approved entry covers these, so I undo them.")
    return [change.finding for change in changes]
