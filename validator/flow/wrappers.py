"""Programs whose job is to run another one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from validator.flow.calls import Call, Fact, Value, join
from validator.flow.options import getopt

SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh", "rbash")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class _Wrapper(NamedTuple):
    valued: str = ""  # its options that take a value
    skip: int = 0  # its own operands, before the command
    inert: str = ""  # options with which it runs nothing


_WRAPPERS = {
    "builtin": _Wrapper(),
    "busybox": _Wrapper(),
    "chroot": _Wrapper(skip=1),
    "chrt": _Wrapper(skip=1, inert="p pid"),
    "command": _Wrapper(inert="v V"),
    "doas": _Wrapper("u"),
    "env": _Wrapper("u C S unset chdir split-string"),
    "exec": _Wrapper("a"),
    "flock": _Wrapper("w E timeout wait", skip=1),
    "ionice": _Wrapper("c n class classdata", inert="p P u pid"),
    "ltrace": _Wrapper("e o p s u"),
    "nice": _Wrapper("n adjustment"),
    "nohup": _Wrapper(),
    "nsenter": _Wrapper("t S G target"),
    "pkexec": _Wrapper("user"),
    "runuser": _Wrapper("u g G user group"),
    "setpriv": _Wrapper("reuid regid groups"),
    "setsid": _Wrapper(),
    "stdbuf": _Wrapper("i o e"),
    "strace": _Wrapper("e o p s u E P"),
    "sudo": _Wrapper("u g p C D R T U user group prompt chdir", inert="l e list edit"),
    "systemd-run": _Wrapper("u p E unit property"),
    "taskset": _Wrapper(skip=1, inert="p pid"),
    "time": _Wrapper("f o format output"),
    "timeout": _Wrapper("s k signal kill-after", skip=1),
    "unshare": _Wrapper("S G R w"),
}


def wrapped_command(call: Call) -> list[Value]:
    """The words of the command that a wrapper runs, leading NAME=value included. Empty if there is none."""
    wrapper = _WRAPPERS.get(call.name)
    if not wrapper:
        return []
    options = getopt(call.args, wrapper.valued, in_order=True)
    if options.has(f"{wrapper.inert} help version") or (call.name == "runuser" and not options.has("u user")):
        return []
    words = options.operands[wrapper.skip :]
    if call.name == "env":
        split = [Value(word) for value in options.values("S split-string") for word in value.text.split()]
        words = split + [word for index, word in enumerate(words) if index or word.text != "-"]
    return words if any(not ASSIGNMENT.match(word.text) for word in words) else []


def wrapped_script(call: Call, files: Mapping[str, Value]) -> tuple[Value, list[Value]] | None:
    """The shell text that a call runs, and its parameters from $0 on."""
    if call.name == "eval":
        return join(call.args, " "), []
    if call.name == "trap" and len(call.args) > 1 and not call.texts[0].startswith("-"):
        return call.args[0], []
    if call.name in ("su", "runuser", "script", "flock", "sg"):
        texts = getopt(call.args, "c s command shell").values("c command")
        if texts and (call.name != "flock" or call.texts[-2:-1] in (["-c"], ["--command"])):
            return texts[0], []
    if call.name not in (*SHELLS, "source", ".", "at", "batch"):
        return None
    options = getopt(call.args, "o O rcfile init-file", in_order=True)
    operands = options.operands
    if options.has("n"):
        return None  # a syntax check
    if options.has("c"):
        return (operands[0], operands[1:]) if operands else None
    if not operands or options.has("s") or operands[0].text in ("-", "/dev/stdin") or call.name == "at":
        script, operands = call.streams.stdin, [Value(call.name), *operands]
    else:
        script = files.get(operands[0].text)
    return (script, operands) if script and (script.text or Fact.KILL_LINES in script.facts) else None


class Fanout(NamedTuple):
    """A command that is run on items that another one finds."""

    words: list[Value]
    placeholder: str  # empty where the items are appended


def xargs_command(call: Call) -> Fanout | None:
    if call.name not in ("xargs", "parallel"):
        return None
    valued = "a d E I j L n P s arg-file delimiter jobs max-args max-lines max-procs"
    options = getopt(call.args, valued, in_order=True)
    if not options.operands:
        return None
    placeholders = [value.text for value in options.values("I replace") if value.text]
    if not placeholders and any("{}" in word.text for word in options.operands):
        placeholders = ["{}"]
    return Fanout(options.operands, placeholders[0] if placeholders else "")
