"""Drives DSH's own web UI in Chromium."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program

# With only loopback, Chromium reports itself offline and DSH stays "Disconnected".
PRETEND_ONLINE = "Object.defineProperty(Navigator.prototype, 'onLine', {get: () => true})"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
TIMEOUT_MS = 40_000


class Ui:
    def __init__(self, host, browser, url):
        self.host, self.browser, self.url = host, browser, url
        self.errors = []
        self.turns = 0
        self.page = None

    def visit(self, session=None, *, locale="en-US", width=1400, height=900, **options):
        """A fresh browser context: on a session that exists, or on a new one in the workspace."""
        if self.page:
            self.page.context.close()
        page = self.page = self.browser.new_page(locale=locale, viewport={"width": width, "height": height}, **options)
        page.set_default_timeout(TIMEOUT_MS)
        page.add_init_script(PRETEND_ONLINE)
        page.on("pageerror", lambda error: self.errors.append(error))  # noqa: PLW0108 - Playwright tags its handlers.
        if session:
            page.add_init_script(f"""localStorage.setItem('dsh.sessions.current', '{{"sessionId": "{session}"}}')""")
        page.goto(self.url)
        if not session:
            self._add_workspace()
        self.panel, self.dialog = page.locator(".dshd"), page.locator(".dshd-dialog")
        return page

    def _add_workspace(self):
        page = self.page
        page.get_by_role("button", name="Add workspace").click()
        page.get_by_role("button", name="Edit path").click()
        box = page.get_by_role("textbox", name="Edit path")
        box.fill(str(self.host.ws))
        box.press("Enter")
        box.wait_for(state="hidden")
        page.get_by_role("button", name="Open", exact=True).click()
        page.get_by_role("treeitem", name=self.host.ws.name).first.wait_for()

    @property
    def session(self):
        return self.host.mock.requests[-1].session_id

    def start(self, text, *replies):
        self.host.mock.script(*replies)
        self.turns += 1
        self.page.locator("[contenteditable=true]").first.click()
        self.page.keyboard.insert_text(text)
        self.page.get_by_role("button", name="Send message").click()

    def send(self, text, *replies):
        """One whole turn, from whichever tab is open."""
        self.start(text, *replies)
        if self.panel.count():
            expect(self.row(self.turns)).to_have_attribute("data-state", "sent")
        else:
            self.page.locator(f'[data-turn-tail="{self.turns}"]').wait_for(state="attached")

    def tab(self, name):
        self.page.locator("[data-conversation-tabs]").get_by_role("tab", name=name).click()

    def open(self, page_name):
        self.tab("dshd")
        self.panel.get_by_role("tab", name=page_name).click()

    def open_overview(self):
        self.page.get_by_role("button", name="dshd", exact=True).click()

    def row(self, turn):
        return self.panel.locator(f"#dshd-turn-{turn}")

    def click(self, name):
        self.panel.get_by_role("button", name=name, exact=True).click()


@contextmanager
def web_ui(host):
    expect.set_options(timeout=TIMEOUT_MS)
    chromium = program("chromium")
    with host.web() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        try:
            yield Ui(host, browser, url)
        finally:
            browser.close()
