"""Bounds on the work that one command can cause."""

from collections.abc import Iterator
from contextlib import contextmanager

MAX_LENGTH = 65_536
MAX_TOKENS = 5_000  # tree-sitter's error recovery is quadratic in them
MAX_DEPTH = 32
MAX_EXPANDED = 1_000_000
_WORD_COST = 50  # Each word is charged this many extra characters, because even a short one takes time.


class LimitError(Exception):
    """The command is past a limit. The message names it."""


class Budget:
    """What one command has used so far, the scripts nested in it included."""

    def __init__(self) -> None:
        self._tokens = 0
        self._expanded = 0
        self._depth = 0

    def token(self) -> None:
        self._tokens += 1
        if self._tokens > MAX_TOKENS:
            raise LimitError(f"has more than {MAX_TOKENS:,} words, operators and expansions")

    def expanded(self, text: str) -> None:
        self._expanded += len(text) + _WORD_COST
        if self._expanded > MAX_EXPANDED:
            raise LimitError("expands to too much text")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitError(f"is nested more than {MAX_DEPTH} levels deep")
        try:
            yield
        finally:
            self._depth -= 1
