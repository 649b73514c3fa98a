"""What a text filter or a test lets through of a list of processes or files."""

import re
from collections.abc import Callable

from validator.flow.calls import Call, Fact, Value
from validator.flow.options import Options, getopt
from validator.flow.patterns import narrow

GREPS = ("grep", "egrep", "fgrep", "zgrep", "rg")
AWKS = ("awk", "gawk", "mawk")
TESTS = ("[", "[[", "((", "test")
_GREP_VALUED = "e f m A B C d regexp file max-count include exclude exclude-dir"
_LONGEST_PROGRAM = 1_000
_MANY_LINES = 50
_REGEX = r"/((?:[^/\\]|\\.)*+)/"
_AWK_MATCH = re.compile(rf"(?:^|(?<!!)~|[(&|;}}\n])\s*{_REGEX}")
_AWK_EQUALS = re.compile(r"""(?:==\s*|(?<!!)~\s*|(?<!!)(?:index|match)\([^,]*,\s*)("[^"]*"|[\w.$]+)""")
_AWK_BOUND = re.compile(r"(\$\d+|NR|NF)(?:\s*\+\s*0)?\s*([<>])=?\s*([\w.]+)")
_AWK_EDIT = re.compile(rf"\b(?:g?sub|gensub)\(\s*{_REGEX}")
_SED_ADDRESS = re.compile(rf"(?:^|[;{{\s]){_REGEX}\s*(!?)")
_SED_EDIT = re.compile(r"\bs([/|#])((?:(?!\1)[^\\]|\\.)*+)\1")
_OWN_PID = ("$$", "$PPID", "$BASHPID", "1")


def script_and_files(call: Call) -> tuple[list[Value], list[Value], Options]:
    """The patterns or program of grep, sed or awk, apart from the files that it reads."""
    valued = _GREP_VALUED if call.name in GREPS else "F v f" if call.name in AWKS else "e f expression file"
    options = getopt(call.args, valued)
    if options.has("e f regexp expression file"):
        return options.values("e regexp expression"), options.operands, options
    return options.operands[:1], options.operands[1:], options


def _grep(call: Call, facts: Fact) -> Fact:
    patterns, _, options = script_and_files(call)
    return facts if options.has("v L invert-match files-without-match") else narrow(facts, patterns)


def _generated(program: str) -> Fact:
    return Fact.KILL_LINES if re.search(r"\bkill\s", program) else Fact.NONE


def _awk(call: Call, facts: Fact) -> Fact:
    scripts, _, options = script_and_files(call)
    program = _AWK_EDIT.sub("", " ".join(script.text for script in scripts)[:_LONGEST_PROGRAM])
    variables = dict(value.text.partition("=")[::2] for value in options.values("v"))
    patterns = [Value(text) for text in _AWK_MATCH.findall(program)]
    patterns += [Value("^" + variables.get(text, text).strip('"')) for text in _AWK_EQUALS.findall(program)]
    for field, sign, bound in _AWK_BOUND.findall(program):
        # A lower bound on the line number or the PID column drops only the header and init.
        on_pids = field in ("$1", "$2") and bound.isdecimal() and not 2 < int(bound) < 100
        if sign == "<" or not (field in ("NR", "NF") or on_pids):
            return narrow(facts, patterns) | _generated(program)
    for pattern in patterns:
        facts = narrow(facts, patterns if "||" in program else [pattern])
    return facts | _generated(program)


def _sed(call: Call, facts: Fact) -> Fact:
    scripts, _, options = script_and_files(call)
    program = ";".join(script.text for script in scripts)[:_LONGEST_PROGRAM]
    quiet = options.has("n quiet silent")
    patterns = [Value(text) for text, negated in _SED_ADDRESS.findall(program) if quiet != bool(negated)]
    if quiet and not patterns:
        patterns = [Value(text.replace("pid=", "")) for _, text in _SED_EDIT.findall(program)]
    if patterns or (quiet and re.fullmatch(r"\d+(,\d+)?p", program)):
        facts = narrow(facts, patterns)
    return facts | _generated(program)


def _head_or_tail(call: Call, facts: Fact) -> Fact:
    text = " ".join(call.texts)
    count = re.search(r"\d{1,9}", text)
    all_but_a_few = re.search(r"\+\d|(-n ?|=)-\d", text)
    return facts if all_but_a_few or (count and int(count[0]) >= _MANY_LINES) else narrow(facts, [])


def _test(call: Call, facts: Fact) -> Fact:
    """A comparison narrows the list to a few processes, unless it only excludes the shell or init."""
    args = call.args
    for left, operator, right in zip(args, args[1:], args[2:], strict=False):
        if left.text in _OWN_PID or right.text in _OWN_PID:
            continue
        if operator.text in ("=", "==", "=~", "-eq", "-ef"):
            facts = narrow(facts, [right], exact=True)
        elif operator.text in ("-gt", "-ge") and right.text.isdecimal() and len(right.text) == 2:
            facts = narrow(facts, [])  # A two-digit bound is taken for a percentage of CPU or memory.
    return facts


FILTERS: dict[str, Callable[[Call, Fact], Fact]] = {
    **dict.fromkeys(GREPS, _grep),
    **dict.fromkeys(AWKS, _awk),
    **dict.fromkeys(TESTS, _test),
    "sed": _sed,
    "head": _head_or_tail,
    "tail": _head_or_tail,
}
