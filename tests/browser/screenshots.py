"""Photograph the panel on a made-up session, in both themes and languages.

sh tests/offline .venv/bin/python -m tests.browser.screenshots FOLDER
"""

import sys
import tempfile
from pathlib import Path

from dshd.demo.samples import failing_test_run, source_file
from tests.browser.ui import web_ui
from tests.support.host import Host
from tests.support.mock_model import call

QUESTION = "How should the price lookups be cached?"
FIRST = """Put a small cache in front of the price table.

Use an in-process LRU cache with 1,000 entries and a lifetime of five minutes.

```python
@lru_cache(maxsize=1000)
def price_of(sku):
    return table.fetch(sku)
```

Measure the hit rate before tuning anything."""
SECOND = """Put a small cache in front of the price table.

There are four workers, so each would otherwise hold its own stale copy.

Use a shared Redis cache with 50,000 entries and a lifetime of one minute.

```python
@redis_cache(ttl=60)
def price_of(sku):
    return table.fetch(sku)
```

Measure the hit rate before tuning anything."""
PAGES = {"en-US": ("Compare", "Context", "Savings"), "zh-CN": ("对比", "上下文", "节省")}


def converse(ui):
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
    ui.send(QUESTION, FIRST)
    ui.send("Check the module again", read(), "Nothing else has changed. " * 30)
    ui.send(QUESTION, SECOND)
    ui.host.dshd.drop("latest", 2)


def main(folder):
    with tempfile.TemporaryDirectory() as root, Host(Path(root)) as host:
        host.dshd.run("setup", "--no-service")
        with web_ui(host) as ui:
            ui.visit()
            converse(ui)
            for locale, scheme, width in (
                ("en-US", "light", 1280),
                ("zh-CN", "dark", 1280),
                ("en-US", "dark", 760),
                ("zh-CN", "light", 760),
            ):
                page = ui.visit(ui.session, locale=locale, color_scheme=scheme, width=width, height=860)
                page.locator(".dshd-badge").scroll_into_view_if_needed()
                page.screenshot(path=folder / f"chat-{locale}-{scheme}.png")
                for name, title in zip(("compare", "context", "savings"), PAGES[locale], strict=True):
                    ui.open(title)
                    if name == "context":
                        ui.row(3).click()
                        ui.row(4).click()
                    page.locator(
                        {"compare": ".dshd-text", "context": ".dshd-primary:enabled", "savings": ".dshd-chart"}[name]
                    ).first.wait_for()
                    page.screenshot(path=folder / f"{name}-{locale}-{scheme}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
