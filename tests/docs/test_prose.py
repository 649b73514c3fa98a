"""What the text between the blocks points at: pages, headings, files, commands and flags."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.docs import cli
from tests.docs.blocks import FENCE, ROOT, anchor
from tests.docs.pages import PAGES

LANGUAGES = {"sh", "console", "python", "json", "yaml", "toml", "text"}  # All but the last are run.
SOURCE = re.compile(r"(arena|grader|threats|validator|tests|scripts|examples|docs)/[\w./-]*")

each_page = pytest.mark.parametrize("page", PAGES)


def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text())


def spans(page, *kinds):
    return [span for token in tokens(ROOT / page) for span in token.children or [] if span.type in kinds]


def anchors(path):
    titles = [title for opening, title in pairwise(tokens(path)) if opening.type == "heading_open"]
    return {anchor("".join(span.content for span in title.children)) for title in titles}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_resolve(page):
    broken = []
    for span in spans(page, "link_open", "image"):
        link = urlsplit(unquote(span.attrs.get("href") or span.attrs["src"]))
        target = (ROOT / page).parent / link.path if link.path else ROOT / page
        if not link.scheme and (not target.exists() or (link.fragment and link.fragment not in anchors(target))):
            broken.append(link.geturl())
    assert broken == []


@each_page
def test_the_files_that_it_names_exist(page):
    named = [span.content for span in spans(page, "code_inline") if SOURCE.fullmatch(span.content)]
    assert [name for name in named if not (ROOT / name).exists()] == []


@each_page
def test_the_commands_that_it_names_have_those_flags(page):
    """They hold placeholders, or lack arguments, so they cannot be parsed whole."""
    for span in spans(page, "code_inline"):
        if re.match(r"(scripts/)?arena [a-z]|inference\.py ", span.content):
            command, rest = cli.find_command(cli.words_of(span.content))
            known = {"--help", *(flag for option in command.params for flag in option.opts)}
            assert {word for word in rest if word.startswith("--")} <= known, span.content


@each_page
def test_no_block_escapes_the_tests(page):
    languages = [token.info for token in tokens(ROOT / page) if token.type in ("fence", "code_block")]
    assert languages == [found["language"] for found in FENCE.finditer((ROOT / page).read_text())]
    assert set(languages) <= LANGUAGES
