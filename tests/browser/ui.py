"""Drives DSH's own web UI in Chromium."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program
from tests.support.product import wait_for

# With only loopback, Chromium reports itself offline and DSH stays "Disconnected".
PRETEND_ONLINE = "Object.defineProperty(Navigator.prototype, 'onLine', {get: () => true})"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
TIMEOUT_MS = 40_000
HTML = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'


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
        self.turns += not text.startswith("/")
        self.page.locator("[contenteditable=true]").first.click()
        self.page.keyboard.insert_text(text)
        self.page.get_by_role("button", name="Send message").click()

    def send(self, text, *replies):
        """One whole turn, from whichever tab is open."""
        self.start(text, *replies)
        if self.page.locator('[data-slot="conversation.chat.flow"]').count() or self.turns == 1:
            self.tail(self.turns).wait_for(state="attached")
        else:
            wait_for(lambda: sum(event["type"] == "turn/end" for event in self.host.events(self.session)) == self.turns)

    def next_request(self):
        """The numbers of the QUESTIONs that the model gets."""
        self.send("And now?", "ok")
        return sorted({int(number) for number in re.findall(r"QUESTION-(\d+)", self.host.prompt)})

    def chat(self, turns, answer="ANSWER-{}"):
        for number in range(self.turns + 1, self.turns + turns + 1):
            self.send(f"QUESTION-{number}", answer.format(number))

    def tab(self, name):
        self.page.locator("[data-conversation-tabs]").get_by_role("tab", name=name).click()

    def open(self, page_name):
        self.tab("dshd")
        self.panel.get_by_role("tab", name=page_name).click()

    def open_overview(self):
        self.page.get_by_role("button", name="dshd", exact=True).click()

    def row(self, turn):
        return self.panel.locator(f"#dshd-turn-{turn}")

    def tail(self, turn):
        return self.page.locator(f'[data-turn-tail="{turn}"]')

    def card(self, name):
        return self.panel.get_by_role("region", name=name, exact=True)

    def click(self, name):
        (self.dialog if self.dialog.count() else self.panel).get_by_role("button", name=name, exact=True).click()

    def confirm(self, title, *said):
        """The dialog has to have exactly this title."""
        expect(self.dialog).to_have_accessible_name(title)
        for text in said:
            expect(self.dialog).to_contain_text(text)
        self.dialog.locator("[data-modal-autofocus][aria-disabled=false]").click()
        expect(self.dialog).to_have_count(0)

    def marked(self):
        """The words that Compare has highlighted, in the page's order."""
        return self.page.evaluate("""() => [...CSS.highlights.get('dshd-changed') ?? []]
            .sort((a, b) => a.compareBoundaryPoints(Range.START_TO_START, b)).map(String)""")


@contextmanager
def web_ui(host):
    expect.set_options(timeout=TIMEOUT_MS)
    chromium = shutil.which("chromium-headless-shell") or program("chromium")  # The first starts sooner.
    with host.web(patches=[host.with_remote()]) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        try:
            yield Ui(host, browser, url)
        finally:
            browser.close()
