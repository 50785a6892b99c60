"""The panel as a whole, in Chromium against the real `dsh web`."""

import json
import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.browser.screenshots import converse, every_view
from tests.browser.ui import web_ui
from tests.support.logs import Log
from tests.support.needs import REPOSITORY, missing

AXE = REPOSITORY / ".ci/node_modules/axe-core/axe.min.js"
SERIOUS_FAULTS = """async () => {
  const fading = document.getAnimations().filter(({ effect }) => effect.getComputedTiming().endTime < 2000)
  await Promise.allSettled(fading.map(({ finished }) => finished))
  const { violations } = await axe.run(document.querySelector('.dshd-dialog') ?? '.dshd-look, .dshd-actions')
  return violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`))
}"""


def test_every_view_fits_and_axe_finds_no_serious_fault_in_either_theme_language_or_width(ui):
    if not AXE.exists():
        missing("axe-core (run `npm ci --prefix .ci`)")
    converse(ui)
    faults = []
    for locale, scheme, width in (("en-US", "light", 1280), ("zh-CN", "dark", 400)):
        page = ui.visit(ui.session, locale=locale, color_scheme=scheme, width=width, height=800)
        page.evaluate(AXE.read_text())
        for name in every_view(ui):
            faults += [f"{name}, {scheme}: {fault}" for fault in page.evaluate(SERIOUS_FAULTS)]
            assert ui.panel.evaluate_all("boxes => boxes.every((box) => box.scrollWidth <= box.clientWidth)"), name
    assert not faults, "\n".join(faults)
    expect(ui.panel).to_contain_text("全部会话")
    assert ui.panel.evaluate("panel => getComputedStyle(panel).color") == "rgb(249, 250, 251)"


def test_the_route_needs_the_cookie_and_offers_only_the_panels_operations(ui):
    ui.send("One", "ok")
    route, drop = urljoin(ui.url, "api/dshd.call"), {"op": "drop", "session": ui.session, "from": 1, "to": 1}
    assert ui.browser.new_context().request.post(route, data=drop).status == 401
    assert ui.page.request.post(route, data=drop, headers={"Origin": "http://localhost:1"}).status == 403
    for refused in (
        {"op": "uninstall"},
        {"op": "toolResult"},
        {"from": "1 --home=/"},
        {"session": "--help"},
        {"expect": "old"},
    ):
        assert ui.page.request.post(route, data=drop | refused).json()["ok"] is False
    assert not ui.host.dshd.home.rules.exists()


def test_500_turns_and_5000_items_draw_only_what_is_in_view(ui):
    ui.send("One", "ok")
    log = Log(ui.host.dshd.home.sessions, "long", "/elsewhere")
    for _ in range(500):
        log.start_turn("Go on")
        for step in range(10):
            log.tool("bash", {"command": f"make part-{step}"}, "done")
        log.end_turn("ok")
    ui.page.route(
        "**/api/dshd.call",
        lambda route: route.continue_(post_data=json.dumps(route.request.post_data_json | {"session": "long"})),
    )
    ui.open("Context")
    expect(ui.panel.get_by_role("slider")).to_have_attribute("aria-valuemax", "5500")
    expect(ui.row(1)).to_have_attribute("aria-expanded", "false")
    for key in ("End", "ArrowRight", "End"):
        ui.panel.get_by_role("treegrid").press(key)
    expect(ui.panel.get_by_role("treegrid")).to_have_attribute("aria-rowcount", "511")
    expect(ui.panel.locator("[data-cursor]")).to_contain_text("make part-")
    assert ui.panel.locator(".dshd-row").count() < 70 and ui.panel.locator("rect").count() < 900
    ui.open("Compare")
    left = ui.panel.get_by_role("combobox").first
    expect(left.locator("option")).to_have_text(["Turn 499 · Go on"])
    left.focus()
    expect(left.locator("option")).to_have_count(500)


def test_what_the_daemon_fails_to_do_shows_in_the_tab(ui):
    ui.host.dshd.home.requests.mkdir()
    ui.send("One", "ok")
    ui.open("Context")
    expect(
        ui.panel.get_by_text(re.compile("In the last hour, the ledger was not written.*dshd doctor"))
    ).to_be_visible()


def test_a_fault_in_the_panel_does_not_stop_dshs_ui(host):
    (host.dshd.home.shim / "client.panel.js").write_text("export this is not JavaScript")
    with web_ui(host) as ui:
        ui.visit()
        ui.send("Still there?", "Yes.")
        expect(ui.page.get_by_role("tab", name="Chat")).to_be_visible()
        expect(ui.page.get_by_role("tab", name="dshd")).to_have_count(0)


FOLD_TAB_INTO_MORE = """() => {
  const strip = document.querySelector('[data-conversation-tabs]')
  const tab = [...strip.querySelectorAll('[role=tab]')].find((tab) => tab.textContent === 'dshd')
  tab.removeAttribute('role')
  tab.style.display = 'none'
  const make = (properties) => Object.assign(document.createElement('button'), properties)
  const item = make({ role: 'menuitem', textContent: 'dshd', onclick: () => tab.click() })
  const more = make({ textContent: 'More', onclick: () => setTimeout(() => document.body.append(item)) })
  more.setAttribute('aria-haspopup', 'menu')
  strip.after(more)
}"""
STORES = {
    "no store": (r"const store = ctx.*", "const store = undefined;"),
    "only openView": (r"actions\?\.setView \?\? ", ""),
    "a string focus": (
        r"turnToCompare\(sessionId, turn\);(?=\s+selectView)",
        "return actions.openView(VIEW, `${turn}`);",
    ),
    "an object focus": (
        r"turnToCompare\(sessionId, turn\);(?=\s+selectView)",
        "return actions.openView(VIEW, { turn });",
    ),
}


@pytest.mark.parametrize("store", STORES)
def test_compare_opens_a_tab_that_is_folded_into_the_more_menu_and_takes_either_form_of_focus(host, store):
    """The host's side cannot be changed, so the copy of the shim is, to get what a newer host would give it."""
    bundle = host.dshd.home.shim / "client.panel.js"
    source, changes = re.subn(*STORES[store], bundle.read_text("utf-8"), count=1)
    assert changes == 1
    bundle.write_text(source, "utf-8")
    with web_ui(host) as ui:
        ui.visit()
        for number in (1, 2, 3):
            ui.send(f"Question {number}", f"Answer {number}")
        ui.page.evaluate(FOLD_TAB_INTO_MORE)
        tail = ui.page.locator('[data-turn-tail="1"]')
        tail.hover()
        tail.get_by_role("button", name="Compare").click()
        expect(ui.panel.locator(".dshd-head h3")).to_have_text(["Turn 1", "Turn 3"])
    assert not ui.errors
