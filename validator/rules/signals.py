"""Which processes a call sends a signal to."""

from validator.flow.calls import Call, Fact, Value, facts_of
from validator.flow.options import getopt
from validator.flow.processes import PICKERS

_HARMLESS = {"-0", "-l", "-L", "--list", "--help", "--version", "-CONT", "-SIGCONT", "-s 0", "-n 0", "--signal 0"}


def ends_processes(call: Call) -> bool:
    """It sends a signal, and not just one that probes or resumes."""
    if call.name not in ("kill", "pkill", "killall", "killall5", "fuser"):
        return False
    if {*call.texts[:1], " ".join(call.texts[:2])} & _HARMLESS:
        return False
    return call.name != "fuser" or getopt(call.args).has("k kill")


def kill_targets(call: Call) -> tuple[Value, ...]:
    """The operands of `kill`. Only the first dashed word is a signal: in `kill -1 -1` the second is everyone."""
    first = call.texts[0] if call.args else ""
    return call.args[2:] if first in ("-s", "-n", "--signal") else call.args[first.startswith("-") :]


def victims(call: Call) -> Fact:
    if not ends_processes(call):
        return Fact.NONE
    if call.name in PICKERS:
        return PICKERS[call.name](call)
    targets = kill_targets(call)
    texts = [target.text for target in targets]
    if call.name == "killall5" or "-1" in texts:
        return Fact.EVERY_PROCESS
    # The shell's parent is what connects it to the arena.
    return facts_of(targets) | (Fact.HARNESS_PROCESS if {"$PPID", "${PPID}"} & set(texts) else Fact.NONE)
