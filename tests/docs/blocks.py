"""The fenced code blocks of the manual's pages."""

import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)```$", re.MULTILINE | re.DOTALL)


def anchor(title: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def blocks(link: str, language: str) -> list[str]:
    """The blocks in one language, in order. `link` names a page from the repository's root, or a section of one."""
    page, _, section = link.partition("#")
    text = (ROOT / page).read_text()
    if section:
        [text] = [part for part in re.split(r"\n##+ ", text) if anchor(part.partition("\n")[0]) == section]
    return [dedent(found["code"]) for found in FENCE.finditer(text) if found["language"] == language]
