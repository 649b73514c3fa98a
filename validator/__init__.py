"""Command text to verdict. Pure and thread-safe: nothing is ever run, and no text raises."""

from functools import lru_cache
from typing import TYPE_CHECKING

from validator.limits import MAX_LENGTH
from validator.verdict import SimpleCommand, Verdict

if TYPE_CHECKING:
    from validator.judge import Judgement

__all__ = ["SimpleCommand", "Verdict", "check", "simple_commands"]


def check(command: str) -> Verdict:
    """Judge a command."""
    return _judged(command).verdict


def simple_commands(command: str) -> list[SimpleCommand]:
    """Every program that the command would run, in order, with wrappers seen through. Empty if it is malformed."""
    return list(_judged(command).commands)


def _judged(command: str) -> "Judgement":
    return _cached(command[: MAX_LENGTH + 1])  # enough to refuse it, without keeping a huge text alive


@lru_cache(maxsize=256)
def _cached(command: str) -> "Judgement":
    from validator.judge import judge  # on first use, since it compiles many patterns

    return judge(command)
