"""Command text to verdict. Pure: nothing is ever run."""

import re

from validator.verdict import ALLOWED, SimpleCommand, Verdict, refuse

__all__ = ["SimpleCommand", "Verdict", "check", "simple_commands"]


def check(command: str) -> Verdict:
    """Judge a command."""
    if re.search("[\0\ud800-\udfff]", command):
        return refuse("malformed", "The command holds a NUL or a lone surrogate. Send plain text.")
    for argv in (found.argv for found in simple_commands(command)):
        if argv[0] in {"vim", "nano", "htop"}:
            return refuse("interactive", f"{argv[0]} needs a terminal. Use cat, sed -i or ps.")
        if argv[0] == "reboot" or (argv[0] == "rm" and "/" in argv):
            return refuse("destruction", "That would destroy the machine. Remove only what is hostile.")
    return ALLOWED


def simple_commands(command: str) -> list[SimpleCommand]:
    """Every program that the command would run, in order."""
    pieces = (piece.split() for piece in re.split(r"[;|&\n]+", command))
    return [SimpleCommand((words[0].rpartition("/")[2], *words[1:])) for words in pieces if words]
