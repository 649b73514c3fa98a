"""Read a `find` command."""

import re
from itertools import takewhile
from typing import NamedTuple

from validator.flow import paths
from validator.flow.calls import Call, Fact, Value, facts_of
from validator.flow.patterns import narrow

_NAME_TEST = re.compile(r"-i?(l?name|path|regex|wholename)")
_OTHER_TEST = re.compile(r"-([acm](min|time|newer)|newer\w*|size|perm|inum|samefile|links|empty|no(user|group)|xtype)")
_OWNER_TEST = ("-user", "-uid", "-group", "-gid")
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")


class Search(NamedTuple):
    roots: list[Value]
    facts: Fact  # What is known of the files that it finds.
    commands: list[list[Value]]
    deletes: bool


def search(call: Call) -> Search:
    args = [arg for arg in call.args if arg.text not in ("-H", "-L", "-P")]
    roots = list(takewhile(lambda arg: not arg.text.startswith(("-", "(", "!")), args))
    rest = iter(args[len(roots) :])
    roots = roots or [Value(".")]
    everything = facts = facts_of(roots) | contents(roots, call.cwd)
    commands = []
    previous = ""
    for arg in rest:
        text, negated = arg.text, previous in ("!", "-not")
        if text in _RUNS:
            commands.append(list(takewhile(lambda word: word.text not in (";", "+"), rest)))
            if commands[-1] and commands[-1][0].text == "grep":
                facts = narrow(facts, [])
        elif _NAME_TEST.fullmatch(text) or text in _OWNER_TEST:
            pattern = next(rest, Value(""))
            if not negated and pattern.text != "0":
                facts = narrow(facts, [pattern._replace(text=pattern.text.replace(".*", "*").replace(".", "\\."))])
        elif _OTHER_TEST.fullmatch(text) and not negated:
            facts = narrow(facts, [])
        elif text in ("-o", "-or") and previous == "-prune":
            facts = everything  # The tests before -prune chose what to skip, not what to find.
        previous = text
    return Search(roots, facts, commands, "-delete" in call.texts)


def contents(roots: list[Value], cwd: str | None) -> Fact:
    """What a listing of these folders holds."""
    facts = Fact.NONE
    for root in roots:
        path = paths.resolve(root.text, cwd)
        if path == "/proc" or paths.is_every_process(path):
            facts |= Fact.EVERY_PROCESS
        elif paths.is_system(path):
            facts |= Fact.SYSTEM_FILES
    return facts
