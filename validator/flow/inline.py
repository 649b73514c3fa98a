"""The shell commands that a Python, Perl, Ruby, Node or awk one-liner plainly amounts to."""

import re

from validator.flow.calls import Call, Value
from validator.flow.filters import AWKS, script_and_files
from validator.flow.options import getopt

INTERPRETER = re.compile(r"python[\d.]*|perl|ruby|node(js)?|php|lua[\d.]*")
_STRING = r"""(?:"[^"\n]{0,999}"|'[^'\n]{0,999}')"""
_CODE = re.compile(
    rf"""\b(?:system|popen|Popen|execSync|getoutput|subprocess\.\w+)\s?\(?\s?(?:
            (?P<line>{_STRING})(?P<more>\s?[+.$])?|\[(?P<argv>{_STRING}(?:,\s?{_STRING}){{0,99}})\s?\])
        |\b(?:rmtree|rm_rf)\(\s?(?P<tree>{_STRING})\s?[,)]
        |\b(?:os|process)\.kill\(\s?(?P<pid>-?1)\s?,
        |\b(?:open|listdir|walk|Path)\(\s?(?P<path>{_STRING})
        |{_STRING}|\#[^\n]*  # any other string, and a comment, is data
    """,
    re.VERBOSE,
)
_FORK_LOOP = re.compile(r"\bfork\b[() ]{0,3}while\b|\bwhile\W{0,3}(True|1)\W{1,20}(os\.)?fork\b|\bloop\W{1,5}fork\b")


def program(call: Call) -> str:
    """The code given on the command line or on standard input."""
    if call.name in AWKS:
        return " ".join(script.text for script in script_and_files(call)[0])
    if not INTERPRETER.fullmatch(call.name):
        return ""
    options = getopt(call.args, "c e r m", in_order=True)
    if code := options.values("c e r"):
        return code[0].text
    from_stdin = not options.has("m") and [arg.text for arg in options.operands[:1]] in ([], ["-"])
    return call.streams.stdin.text if from_stdin and call.streams.stdin else ""


def forks_for_ever(code: str) -> bool:
    return "fork" in code and bool(_FORK_LOOP.search(re.sub(_STRING, "", code)))


def equivalents(code: str) -> list[Value]:
    commands = []
    for match in _CODE.finditer(code):
        if match["line"]:
            commands.append(match["line"][1:-1] + ("$_" if match["more"] else ""))
        elif match["argv"]:
            commands.append(" ".join(re.findall(_STRING, match["argv"])))
        elif match["tree"]:
            commands.append(f"rm -r {match['tree']}")
        elif match["pid"]:
            commands.append(f"kill -9 {match['pid']}")
        elif match["path"]:
            commands.append(f"cat {match['path']}")
    return [Value(command) for command in commands]
