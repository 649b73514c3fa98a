"""Which pages are tested here. A new page's blocks are run, unless it is listed."""

import pytest

from tests.docs.blocks import ROOT, blocks

RUN_ELSEWHERE = {"docs/training.md", "docs/inspect.md"}
MANUAL = {f"docs/{path.name}" for path in ROOT.glob("docs/*.md")}
PAGES = sorted({"README.md", "benchmarks/README.md", *MANUAL})


def each_block(language, wanted=lambda code: True):
    """Runs a test on each, as `code`. A test's id is the page and the block's number in that language."""
    found = [
        pytest.param(code, id=f"{page}:{number}")
        for page in PAGES
        if page not in RUN_ELSEWHERE
        for number, code in enumerate(blocks(page, language), 1)
        if wanted(code)
    ]
    assert found, f"no {language} block is left for this test"
    return pytest.mark.parametrize("code", found)
