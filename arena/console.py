"""Results go to stdout, and progress to stderr. Neither reads markup, so text from a box stays text."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def plain_table(*columns: str | Column, **options: Any) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, **options)
