"""How much JSON is parsed at once."""

import re
from itertools import islice

from pydantic import ValidationError

from arena.wire import first_problem

MAX_LINE_BYTES = 128 << 20  # An episode of 1,000 steps, each with all the output that is kept, has a quarter of this.
MAX_LINE_ITEMS = 500_000  # Such an episode has under half of this.
MAX_PROBLEMS = 10_000
_ITEM = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)


def excess(text: bytes) -> str | None:
    """The limit that `text` is over. Items are counted too, since a parsed zero takes 16 times the room of its text."""
    if len(text) > MAX_LINE_BYTES:
        return f"{MAX_LINE_BYTES >> 20} MiB"
    if len(text) > MAX_LINE_ITEMS and next(islice(_ITEM.finditer(text), MAX_LINE_ITEMS, None), None):
        return f"{MAX_LINE_ITEMS:,} JSON strings, commas and brackets"
    return None


def problem_in(error: ValidationError) -> str:
    """Pydantic describes all of its problems or none, and a million of them would take gigabytes."""
    count = error.error_count()
    return first_problem(error) if count <= MAX_PROBLEMS else f"{count:,} of its values are wrong"
