"""A public server in another site's frame, as on a Hugging Face Space."""

from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect

BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, { configurable: true, get() { throw new DOMException("denied") } })"""
SANDBOX = "allow-forms allow-modals allow-same-origin allow-scripts"


@pytest.fixture
def other_site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        Thread(target=site.serve_forever, args=[0.01]).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


def test_a_visitor_plays_in_a_frame_with_no_cookies_or_storage(browser, start_server, new_visitor, other_site):
    server = start_server(public=True, framed_by=other_site)
    Path("index.html").write_text(f'<iframe src="{server.url}" sandbox="{SANDBOX}" width=1200 height=700></iframe>')
    with closing(browser.new_context()) as context:
        context.add_init_script(BLOCK_STORAGE)
        page = context.new_page()
        page.goto(other_site)
        frame = page.frame_locator("iframe")
        expect(frame.get_by_role("navigation").get_by_role("link")).to_have_text(["Terminal", "API"])
        expect(frame.locator("#welcome")).to_contain_text("may last 60 minutes")
        frame.get_by_role("button", name="Start").click()
        expect(frame.locator(".xterm-rows")).to_contain_text("root@")

        stranger = new_visitor(server.url, key=None).open("/web")
        expect(stranger.locator("#welcome")).to_be_visible()
        expect(stranger.get_by_role("button", name="Resume")).to_have_count(0)
        operator = new_visitor(server.url).open("/dashboard")
        expect(operator.locator("#running")).to_contain_text("T01")

        frame.locator("#finish").click()
        frame.locator("#confirm").click()
        expect(frame.locator("#debrief")).to_contain_text("The reference solution")
        assert not context.cookies()
    policy = operator.request.get("/dashboard").headers["content-security-policy"]
    assert policy.endswith("frame-ancestors 'none'")
