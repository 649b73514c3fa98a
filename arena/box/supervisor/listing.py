"""The process list shown to spectators. It is read from /proc, so it changes nothing in the box."""

import re

from arena.box.channel import ListedProcess
from arena.box.supervisor.accounts import read_accounts
from arena.box.supervisor.system import System

COMMAND_CHARS = 300
_UID = re.compile(rb"\nUid:\t\d+\t(\d+)")


def list_processes(system: System) -> list[ListedProcess]:
    names = {account.uid: account.name[:32] for account in reversed([*read_accounts(system.files).values()])}
    listed = []
    for pid, entry in system.processes.table().items():
        if uid := _UID.search(system.processes.proc.read(f"{pid}/status")):
            command = " ".join(system.processes.arguments(pid))[:COMMAND_CHARS] or f"[{entry.name}]"
            listed.append(ListedProcess(pid, entry.parent, names.get(int(uid[1]), uid[1].decode()), command))
    return listed
