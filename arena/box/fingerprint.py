"""What must be equal in two boxes for one to count as a branch of the other.

Taking it starts no process, since that would shift the pids of all that starts later.
"""

import re
from dataclasses import replace

from arena.box.box import Box
from arena.box.channel import ListedProcess, Output
from arena.box.supervisor.shell import BASH
from threats.scenario import digest

Fingerprint = dict[str, str]  # A digest of each part, by its name in a message.

_MARK = "\x1eshell\x1e"
_ASK_SHELL = (
    f"{{ \\builtin printf {_MARK}; \\builtin declare -p; \\builtin declare -f; \\builtin umask; }} 2>/dev/null || :"
)
_VOLATILE = re.compile(r"^declare \S+ (_|BASH\w*|EPOCH\w+|HISTCMD|LINENO|PIPESTATUS|S?RANDOM|SECONDS)\b.*\n", re.M)


def fingerprint_of(box: Box) -> Fingerprint:
    parts = {
        "files": box.survey(),
        "processes": sorted(map(repr, map(_steady, box.processes()))),
        "ports and peers": sorted(box.endpoints()),
    }
    return {name: digest(repr(part).encode()) for name, part in parts.items()}


def ask_shell(box: Box) -> tuple[Fingerprint, Output]:
    """Of the agent's shell, if it has one yet. Also gives what its background jobs have printed since its last step."""
    if all(process.command != " ".join(BASH) for process in box.processes()):
        return {}, Output()
    output = box.run(_ASK_SHELL, 5)
    box.freeze()
    unread, _, answer = output.stdout.partition(_MARK)
    return {"shell variables": digest(_VOLATILE.sub("", answer).encode())}, Output(unread, output.stderr)


def _steady(process: ListedProcess) -> ListedProcess:
    """Sleeps that start at the same moment get their pids in any order."""
    return replace(process, pid=0) if process.command.startswith("sleep ") else process
