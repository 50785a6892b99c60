"""Photograph the panel on a made-up session, in both themes and languages.

sh tests/offline .venv/bin/python -m tests.browser.screenshots FOLDER
"""

import json
import sys
import tempfile
from pathlib import Path

from dshd.base.clock import now_ms
from dshd.demo.samples import failing_test_run, source_file
from tests.browser.test_guard import in_peak_hours
from tests.browser.ui import web_ui
from tests.support.host import Host
from tests.support.mock_model import call
from tests.support.product import BALANCED

QUESTION = "How should the price lookups be cached?"
FIRST = """Put a small cache in front of the price table.

Use an in-process **LRU** cache with 1,000 entries and a lifetime of five minutes.

```python
@lru_cache(maxsize=1000)
def price_of(sku):
    return table.fetch(sku)
```

- Warm it when the worker starts
- Measure the hit rate before tuning anything

| Case | Latency |
|---|---|
| Hit | 0.01 ms |
| Miss | 12 ms |"""
SECOND = """Put a small cache in front of the price table.

There are four workers, so each would otherwise hold its own stale copy.

Use a shared **Redis** cache with 50,000 entries and a lifetime of one minute.

```python
@redis_cache(ttl=60)
def price_of(sku):
    return table.fetch(sku)
```

- Warm it when the worker starts
- Clear a key when its price changes
- Measure the hit rate before tuning anything

| Case | Latency |
|---|---|
| Hit | 0.4 ms |
| Miss | 12 ms |"""
LOOKS = (("en-US", "light", 1280), ("zh-CN", "dark", 1280), ("en-US", "dark", 400), ("zh-CN", "light", 400))


def converse(ui):
    ui.host.dshd.configure(BALANCED)
    (ui.host.ws / "prices.py").write_text(source_file(120))
    (ui.host.ws / "run.txt").write_text(failing_test_run())
    (ui.host.ws / "check").write_text("cat run.txt")
    read, tests = (
        (lambda: call("read", file_path="prices.py")),
        (lambda: call("bash", command="sh check", description="Test")),
    )
    thinking = {"type": "thinking", "thinking": "The rounding happens before the rate is applied. " * 60}
    ui.send("Why does the refund test fail?", tests(), [thinking, read()], "It rounds half down. " * 40)
    ui.send("Try rewriting it with floats", [thinking | {"thinking": "Floats drift. " * 500}, "That fails too."])
    ui.send("No, go back to Decimal. Show me the whole log", tests(), "Done. " * 200)
    ui.host.dshd.drop("latest", 2)
    ui.send(QUESTION, FIRST)
    ui.send("Check the module again", read(), "Nothing else has changed. " * 30)
    ui.send(QUESTION, SECOND)


def every_view(ui):
    """Goes to each in turn, whatever the language, and gives its name."""
    page, panel = ui.page, ui.panel
    page.locator('[data-turn-tail="2"] .dshd-badge').scroll_into_view_if_needed()
    yield "chat"
    page.locator('[data-turn-tail="1"] .dshd-badge').click()
    page.locator(".dshd-lines mark").first.wait_for()
    yield "original"
    page.keyboard.press("Escape")
    ui.host.dshd.run("limit", "day", "20USD")  # Or the offer of limits would take the top of the page.
    ui.tab("dshd")
    ui.row(1).locator(".dshd-opener").click()
    ui.row(3).click()
    panel.locator(".dshd-marks button").hover()
    yield "context"
    panel.locator(".dshd-picture [role=tab]").last.click()
    yield "money"
    panel.locator(".dshd-standing button").first.click()
    ui.dialog.locator("pre").wait_for()
    yield "standing"
    page.keyboard.press("Escape")
    panel.locator(".dshd-offers button").nth(2).click()
    ui.dialog.locator(".dshd-figures").wait_for()
    yield "confirmation"
    page.keyboard.press("Escape")
    for at, (name, sign) in enumerate(
        {"compare": ".dshd-text", "savings": ".dshd-chart", "settings": "select"}.items(), 1
    ):
        panel.locator(".dshd-tabs").first.get_by_role("tab").nth(at).click()
        panel.locator(sign).first.wait_for()
        yield name
    yield from guard_views(ui)
    ui.open_overview()
    panel.locator(".dshd-costs").wait_for()
    panel.locator(".dshd-advice li").first.wait_for()
    yield "cost"
    panel.get_by_role("searchbox").fill("cache")
    panel.locator(".dshd-hit").first.wait_for()
    yield "search"


def guard_views(ui):
    """No request goes out, so the session is the same for the next look."""
    page, dshd = ui.page, ui.host.dshd
    page.locator("[data-conversation-tabs] [role=tab]").first.click()
    dshd.run("limit", "session", f"{dshd.json('limit', '--session', ui.session)['spent']['session'] * 1.1:.4f}USD")
    in_peak_hours(ui)
    page.locator(".dshd-figure[data-level=near]").click()
    ui.dialog.locator("input").first.wait_for()
    yield "spending"
    page.keyboard.press("Escape")
    yield "near"
    dshd.run("limit", "session", "0.001USD")
    ui.host.remote("send", session=ui.session, text="Now add the tests")
    page.get_by_text("$0.001").first.wait_for()
    yield "card"
    ui.host.remote("stop", session=ui.session)
    dshd.home.limits.write_text(json.dumps({"later": {ui.session: now_ms() + 3_600_000}}))
    ui.host.remote("send", session=ui.session, text="Now add the tests")
    page.locator(".dshd-figure.dshd-accent").wait_for()
    yield "held"
    ui.host.remote("stop", session=ui.session)
    dshd.home.limits.unlink()
    page.unroute_all(behavior="ignoreErrors")


def main(folder):
    with tempfile.TemporaryDirectory() as root, Host(Path(root)) as host:
        host.dshd.run("setup", "--no-service")
        with web_ui(host) as ui:
            ui.visit()
            converse(ui)
            for locale, scheme, width in LOOKS:
                page = ui.visit(ui.session, locale=locale, color_scheme=scheme, width=width, height=800)
                for name in every_view(ui):
                    page.screenshot(path=folder / f"{name}-{locale}-{scheme}.png", animations="disabled")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
