"""Which blocks are tested here. A new page's blocks are run, unless it is listed."""

import pytest

from tests.docs.blocks import ROOT, blocks

# The tests of training, of Inspect and of the server run these, and check their results.
RUN_ELSEWHERE = ("docs/training.md", "docs/agents.md#inspect-ai", "docs/server.md#playing-a-suite")
MANUAL = {f"docs/{path.name}" for path in ROOT.glob("docs/*.md")}
PAGES = sorted({"README.md", "benchmarks/README.md", *MANUAL})


def each_block(language, wanted=lambda code: True):
    """Runs a test on each, as `code`. A test's id is the page and the block's number in that language."""
    elsewhere = [code for link in RUN_ELSEWHERE for code in blocks(link, language)]
    found = [
        pytest.param(code, id=f"{page}:{number}")
        for page in PAGES
        for number, code in enumerate(blocks(page, language), 1)
        if wanted(code) and code not in elsewhere
    ]
    assert found, f"no {language} block is left for this test"
    return pytest.mark.parametrize("code", found)
