from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MARKUP = "</script><img src=x onerror=alert(1)><b id=planted>bold</b>"
ESCAPES = "\x1b[2J\x1b]8;;http://evil.example\x07\u202e"
HOSTILE = MARKUP + ESCAPES
AS_TEXT = MARKUP + r"\x1b[2J\x1b]8;;http://evil.example\x07\u202e"


class Visitor:
    """One person's browser, with the problems that it has met."""

    def __init__(self, context, url):
        self.context = context
        self.problems = []
        context.set_default_timeout(60_000)
        context.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        context.on("weberror", lambda error: self.problems.append(str(error.error)))
        ours = (url, "data:")
        context.on("request", lambda request: request.url.startswith(ours) or self.problems.append(request.url))

    def open(self, path):
        page = self.context.new_page()
        page.goto(path)
        return page

    def play(self, task="T04", **choices):
        page = self.open("/web")
        page.get_by_label("Task").select_option(task)
        for name, value in choices.items():
            page.locator(f"select[name={name}]").select_option(value)
        page.get_by_role("button", name="Start").press("Enter")
        return Terminal(page)

    def excuse(self, status):
        """Chromium reports every refused request in its console."""
        self.problems.remove(next(problem for problem in self.problems if f"status of {status}" in problem))


class Terminal:
    def __init__(self, page):
        self.page, self.keyboard = page, page.keyboard
        self.screen = page.locator(".xterm-rows")
        expect(page.locator("#status")).to_contain_text("Steps left")
        if page.locator("#console").is_visible():
            self.shows("root@")
            if page.locator("#tools-card").is_visible():
                page.get_by_label("Terminal input").focus()

    def shows(self, text):
        expect(self.screen).to_contain_text(text)

    def has_left(self, steps):
        expect(self.page.locator("#status dd").first).to_have_text(str(steps))

    def enter(self, text):
        self.keyboard.type(text)
        self.keyboard.press("Enter")

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    def paste(self, text):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.press("Control+v")


def assert_all_is_text(page):
    assert page.locator("#planted, img[src=x]").count() == 0
    assert not set(page.locator("main").text_content()) & {"\x1b", "\x07", "\u202e"}


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    grave = [each for each in found if each["impact"] in ("serious", "critical")]
    assert not grave, [(node["html"][:200], node["failureSummary"]) for each in grave for node in each["nodes"]]
