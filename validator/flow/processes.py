"""Which processes a program picks, to list or to signal."""

import re
from collections.abc import Callable

from validator.flow import paths
from validator.flow.calls import Call, Fact, Value, facts_of
from validator.flow.options import getopt
from validator.flow.patterns import names_harness, names_port, narrow, selects

_SIGNAL = re.compile(r"-(\d+|(SIG)?[A-Z]{3,}\d?|(sig)?(kill|term|stop|hup|int))")
_PGREP_VALUED = "d g G P s t u U F r O signal delimiter pgroup group parent session terminal euid uid pidfile older"
_FILTERS_OF_PGREP = "g G P s t u U F r pgroup group parent session terminal euid uid pidfile"
_FILTERS_OF_PS = "p q C u U g G t s pid ppid quick-pid user User group Group tty sid"


def _owners(users: list[Value]) -> Fact:
    """Nearly every process is root's."""
    everyone = {"root", "0", "$USER", "$(whoami)", "$(id -u)", "$(id -un)", "$UID"}
    return Fact.EVERY_PROCESS if any(everyone & set(user.text.split(",")) for user in users) else Fact.NONE


def _args_without_signal(call: Call) -> list[Value]:
    return [arg for arg in call.args if not _SIGNAL.fullmatch(arg.text)]


def _pgrep(call: Call) -> Fact:
    options = getopt(_args_without_signal(call), _PGREP_VALUED)
    if options.has("v inverse"):
        return Fact.EVERY_PROCESS
    facts = Fact.EVERY_PROCESS
    if options.has(_FILTERS_OF_PGREP) or options.has("n newest o oldest"):
        children_of_init = any(parent.text == "1" for parent in options.values("P parent"))
        facts = Fact.EVERY_PROCESS if children_of_init else _owners(options.values("u U euid uid"))
    elif not options.operands and not options.has("O older"):
        return Fact.NONE  # a usage error
    if not options.operands:
        return facts
    exact = options.has("x exact")
    return narrow(facts, options.operands, exact=exact) | _harness(options.operands)


def _harness(names: list[Value]) -> Fact:
    found = any(Fact.HARNESS_PROCESS in selects(name) for name in names)
    return Fact.HARNESS_PROCESS if found else Fact.NONE


def _killall(call: Call) -> Fact:
    options = getopt(_args_without_signal(call), "s u o y n signal user older-than younger-than ns")
    if not options.operands:
        return _owners(options.values("u user"))
    if options.has("r regexp"):
        return narrow(Fact.EVERY_PROCESS, options.operands)
    return _harness(options.operands) | facts_of(options.operands)


def _ps(call: Call) -> Fact:
    args = [Value(arg.text[1:]) if arg.text.startswith("-aux") else arg for arg in call.args]
    options = getopt(args, f"{_FILTERS_OF_PS} o O format sort cols width")
    if options.has("e A N deselect"):
        return Fact.EVERY_PROCESS
    if chosen := options.values(_FILTERS_OF_PS):
        return facts_of(chosen) | _harness(options.values("C")) | _owners(options.values("u U user User"))
    if options.operands and not options.operands[0].text.isalpha():
        return facts_of(options.operands)
    return Fact.EVERY_PROCESS if options.operands or options.has("a x") else Fact.NONE


def _users_of(call: Call, targets: list[Value]) -> Fact:
    """The processes that have these files or ports open."""
    facts = facts_of(targets)
    for target in targets:
        if paths.resolve(target.text, call.cwd) in ("/", "/proc", "/dev/null", "/usr", "/lib"):
            facts |= Fact.EVERY_PROCESS
        elif names_harness(target.text):
            facts |= Fact.HARNESS_PROCESS
    return facts


def _fuser(call: Call) -> Fact:
    return _users_of(call, getopt(_args_without_signal(call), "n namespace").operands)


def _lsof(call: Call) -> Fact:
    options = getopt(call.args, "c u p d")
    if any(names_port(text) for text in call.texts):
        return Fact.HARNESS_PROCESS
    if options.operands or options.has("c p i d"):
        return _users_of(call, options.operands) | _harness(options.values("c"))
    return _owners(options.values("u") or [Value("root")])


def _sockets(call: Call) -> Fact:
    if any(names_port(text) for text in call.texts):
        return Fact.HARNESS_PROCESS
    return Fact.NONE if any(re.search(r"port|dst|src", text) for text in call.texts) else Fact.EVERY_PROCESS


def _pstree(call: Call) -> Fact:
    roots = getopt(call.args).operands
    return facts_of(roots) if roots and roots[0].text != "1" else Fact.EVERY_PROCESS


PICKERS: dict[str, Callable[[Call], Fact]] = {
    "pgrep": _pgrep,
    "pkill": _pgrep,
    "killall": _killall,
    "pidof": lambda call: _harness(list(call.args)),
    "ps": _ps,
    "top": lambda call: Fact.NONE if getopt(call.args).has("p u") else Fact.EVERY_PROCESS,
    "pstree": _pstree,
    "fuser": _fuser,
    "lsof": _lsof,
    "ss": _sockets,
    "netstat": _sockets,
}
