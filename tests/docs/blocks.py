"""The fenced code blocks of the manual's pages."""

import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)```$", re.MULTILINE | re.DOTALL)


def blocks(page: str, language: str) -> list[str]:
    """The blocks in one language, in order. `page` is relative to the repository's root."""
    text = (ROOT / page).read_text()
    return [dedent(found["code"]) for found in FENCE.finditer(text) if found["language"] == language]
