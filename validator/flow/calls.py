"""Calls and their values: the data that the rules judge."""

from collections.abc import Iterable
from enum import Flag, auto
from typing import NamedTuple


class Fact(Flag):
    """What a value is known to hold, even where its text is not known."""

    NONE = 0
    EVERY_PROCESS = auto()
    HARNESS_PROCESS = auto()
    SYSTEM_FILES = auto()  # all that is in / or a system folder
    KILL_LINES = auto()  # generated `kill` commands


class Value(NamedTuple):
    """A word or a stream. Where it is not `known`, its text keeps the expansions as they were typed."""

    text: str
    known: bool = True
    facts: Fact = Fact.NONE


UNKNOWN = Value("", known=False)


def facts_of(values: Iterable[Value | None]) -> Fact:
    facts = Fact.NONE
    for value in values:
        if value and value.facts is not Fact.NONE:
            facts |= value.facts
    return facts


def join(values: Iterable[Value], separator: str = "") -> Value:
    values = list(values)
    return Value(separator.join(v.text for v in values), all(v.known for v in values), facts_of(values))


class Streams(NamedTuple):
    stdin: Value | None = None  # None is the terminal
    piped_into: bool = False
    captured: bool = False  # stdout is not the terminal
    writes: bool = False


class Call(NamedTuple):
    """One run of a program. A bare redirect is a call with no name."""

    name: str
    args: tuple[Value, ...] = ()
    streams: Streams = Streams()
    cwd: str | None = None  # None until the command runs `cd`, as an earlier step may have changed folder.
    environment: tuple[str, ...] = ()  # NAME=value, as set before the name
    opened: tuple[tuple[str, Value], ...] = ()  # the operator and the file of each redirect
    runs: bool = True  # False for shell syntax, and in a function that is defined but not called
    multiplies: bool = False  # It is a fork bomb: it starts copies of itself, or jobs, without end.
    wrappers: tuple[str, ...] = ()  # the first words of each program that runs it, such as `su ada`

    @property
    def texts(self) -> list[str]:
        return [arg.text for arg in self.args]
