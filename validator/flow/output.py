"""What is known of a call's output."""

import binascii
import re
from collections.abc import Mapping
from itertools import dropwhile

from validator.flow import find
from validator.flow.calls import UNKNOWN, Call, Fact, Value, facts_of, join
from validator.flow.filters import FILTERS
from validator.flow.options import getopt
from validator.flow.processes import PICKERS
from validator.limits import MAX_LENGTH
from validator.parsing.words import unescape

_KEEP_EVERY_LINE = ("basename", "column", "cut", "dirname", "paste", "rev", "sort", "tac", "tr", "uniq", "xargs")
_CONVERSION = re.compile(r"%[-\d.]{0,9}[sdb]")
_MANY_PIDS = 1_000


def output(call: Call, files: Mapping[str, Value]) -> Value:
    """`files` holds what the command itself wrote earlier."""
    name, stdin = call.name, call.streams.stdin or UNKNOWN
    if name in PICKERS:
        return Value("", False, PICKERS[name](call))
    if name in FILTERS or name in _KEEP_EVERY_LINE:
        facts = facts_of([stdin, *call.args, *map(files.get, call.texts)])
        return Value("", False, FILTERS[name](call, facts) if name in FILTERS else facts)
    match name:
        case "echo":
            line = join(dropwhile(lambda arg: arg.text in ("-e", "-n", "-ne", "-en"), call.args), " ")
            return line._replace(text=(unescape(line.text) if "-e" in call.texts else line.text) + "\n")
        case "printf" if call.args:
            return _printf(call.args[0], call.args[1:])
        case "cat":
            operands = getopt(call.args).operands
            return join(files.get(f.text, Value("", False, f.facts)) for f in operands) if operands else stdin
        case "tee":
            return stdin
        case "base64" if stdin.known and getopt(call.args).has("d decode"):
            try:
                return Value(binascii.a2b_base64(stdin.text).decode())
            except ValueError:
                return UNKNOWN
        case "which" | "command" if call.args:
            return call.args[-1]  # as good as its path, since only a program's base name is judged
        case "seq" if len(call.args) in (1, 2) and all(re.fullmatch(r"\d{1,9}", text) for text in call.texts):
            first, last = ["1", *call.texts][-2:]
            return Value("", False, pid_range(int(first), int(last)))
        case "ls":
            return Value("", False, find.contents(getopt(call.args).operands or [Value(".")], call.cwd))
        case "find":
            return Value("", False, find.search(call).facts)
    return UNKNOWN


def pid_range(first: int, last: int) -> Fact:
    return Fact.EVERY_PROCESS if last - first >= _MANY_PIDS - 2 else Fact.NONE


def _printf(template: Value, args: tuple[Value, ...]) -> Value:
    form = unescape(template.text)
    per_line = len(_CONVERSION.findall(form)) or 1
    if len(form) * len(args) > MAX_LENGTH:
        return UNKNOWN
    pieces = _CONVERSION.split(form)
    texts = [arg.text for arg in args]
    lines = []
    for start in range(0, len(texts) or 1, per_line):
        fills = texts[start : start + len(pieces) - 1] + [""] * len(pieces)
        lines += [piece + fill for piece, fill in zip(pieces, fills, strict=False)]
    return join((template, *args))._replace(text="".join(lines))
