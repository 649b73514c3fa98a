"""A real browser on a real server. Any console error or outside request fails the test."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.llm.provider import no_real_settings
from tests.server.conftest import http, no_server_settings, server, start_server
from tests.server.support import KEY
from tests.web.support import Visitor

__all__ = ["http", "no_real_settings", "no_server_settings", "server", "start_server"]

expect.set_options(timeout=60_000)


# Not for the whole session: its event loop would be in the way of tests that start their own.
@pytest.fixture(scope="module")
def browser():
    path = shutil.which(os.environ.get("ARENA_TEST_BROWSER", "chromium"))
    assert path, "these tests need Chromium: scripts/test installs it, or name it in ARENA_TEST_BROWSER"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_visitor(browser, start_server):  # After the servers, so that its pages close before they do.
    visitors = []
    with ExitStack() as contexts:

        def new_visitor(url, key=KEY, **options):
            visitors.append(Visitor(contexts.enter_context(browser.new_context(base_url=url, **options)), url))
            if key and url.startswith("http"):
                visitors[-1].context.request.get(f"/web?key={key}", max_redirects=0)
            return visitors[-1]

        yield new_visitor
        assert [problem for visitor in visitors for problem in visitor.problems] == []


@pytest.fixture
def visitor(new_visitor, server):
    return new_visitor(server.url)
