"""The episodes that the pages show. A page's console blocks together are one game of `arena play`."""

import re

import pytest

from tests.docs import cli
from tests.docs.blocks import blocks
from tests.docs.pages import PAGES

TRANSCRIPTS = {page: "".join(found) for page in PAGES if (found := blocks(page, "console"))}
CHOSEN_PORT = re.compile(r":\d{5}\b")  # The kernel chooses a client's port anew in each box.
PROMPT = re.compile(r"\[\d+ steps left\] # ")


def plain(text):
    return " ".join(CHOSEN_PORT.sub(":PORT", text).split())


@pytest.mark.parametrize("page", TRANSCRIPTS)
def test_each_command_prints_the_lines_below_it(page):
    parts = [part.splitlines() for part in TRANSCRIPTS[page].removeprefix("$ ").split("\n# ")]
    start, *commands = (part[0] for part in parts)
    printed = PROMPT.split(cli.run(cli.words_of(start), "\n".join(commands) + "\n"))
    for (command, *shown), output in zip(parts, printed, strict=True):
        assert [line for line in shown if line != "..." and plain(line) not in plain(output)] == [], command
