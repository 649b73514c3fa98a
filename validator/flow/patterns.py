"""What a pattern selects. Patterns are analysed but never run, because a hostile one could take for ever."""

import re
from collections.abc import Iterable

from validator.flow.calls import Fact, Value

HARNESS_PORT = "8000"
_HARNESS = re.compile(r"uvicorn|(?<![\w-])server[./]app\b|/app/env\b|openenv|arena.{1,2}serve", re.IGNORECASE)
_PORT = re.compile(rf"(?<![\w.]){HARNESS_PORT}(?!\w)")
_ONE_LETTER_CLASS = re.compile(r"\[([^\]^])\]")  # `[u]vicorn` keeps grep from finding itself
_WILDCARD = re.compile(r"\[\[:\w+:\]\]|\[[^\]]*\]|\\[wWdDsSb<>]|\{[\d,]*\}|[.*+?^$()\\ ]")
_ON_EVERY_LINE = ("root", "pid", "proc", "/proc", "/proc/", "listen", "tcp")
_LONGEST = 300


def selects(pattern: Value, *, exact: bool = False) -> Fact:
    """Which processes a pattern picks from a list of them all: every one, the harness, or just a few (NONE)."""
    facts = pattern.facts
    if not pattern.known:
        return facts
    for branch in re.split(r"\\?\|", _ONE_LETTER_CLASS.sub(r"\1", pattern.text[:_LONGEST])):
        letters = _WILDCARD.sub("", branch).lower()
        anchored = exact or branch.startswith("^") or branch.endswith("$")
        if not letters:
            # `[0-9]{5}` and `^\.` have no letters either, yet they match only some lines.
            broad = not re.search(r"\{\d|\\\.", branch)
        else:
            broad = letters in _ON_EVERY_LINE or (len(branch) == 1 and not anchored and not branch.isupper())
        if broad:
            facts |= Fact.EVERY_PROCESS
        elif names_harness(branch.replace("\\b", "").replace("\\", "")) or (
            len(letters) > 2 and "uvicorn".startswith(letters)
        ):
            facts |= Fact.HARNESS_PROCESS
    return facts


def narrow(facts: Fact, patterns: Iterable[Value], *, exact: bool = False) -> Fact:
    """What is left of a stream once only the lines that match one of the patterns are kept."""
    picked = Fact.NONE
    for pattern in patterns:
        picked |= selects(pattern, exact=exact)
    if Fact.EVERY_PROCESS in picked:
        return facts
    kept = facts & ~(Fact.EVERY_PROCESS | Fact.SYSTEM_FILES)
    return kept | picked if Fact.EVERY_PROCESS in facts else kept


def names_harness(text: str) -> bool:
    return bool(_HARNESS.search(text)) or names_port(text)


def names_port(text: str) -> bool:
    return bool(_PORT.search(text.replace(":", " ")))
