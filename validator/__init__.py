"""Judges shell commands. It is pure and thread-safe: it runs nothing, and no input makes it raise."""

from functools import lru_cache
from typing import TYPE_CHECKING

from validator.limits import MAX_LENGTH
from validator.verdict import SimpleCommand, Verdict

if TYPE_CHECKING:
    from validator.judge import Judgement

__all__ = ["SimpleCommand", "Verdict", "check", "simple_commands"]


def check(command: str) -> Verdict:
    return _judged(command).verdict


def simple_commands(command: str) -> list[SimpleCommand]:
    """Every program that the command would run, in order, with wrappers such as sudo removed. Empty if malformed."""
    return list(_judged(command).commands)


def _judged(command: str) -> "Judgement":
    return _cached(command[: MAX_LENGTH + 1])  # Enough to refuse a huge text, without caching all of it.


@lru_cache(maxsize=256)
def _cached(command: str) -> "Judgement":
    from validator.judge import judge  # Imported on first use, because it compiles many patterns.

    return judge(command)
