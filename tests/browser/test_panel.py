"""The panel in Chromium against the real `dsh web`."""

import json
import re
import threading
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.browser.ui import web_ui
from tests.support.agent import numbered_file
from tests.support.logs import Log
from tests.support.mock_model import call

HTML = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'


@pytest.fixture
def ui(host):
    with web_ui(host) as ui:
        ui.visit()
        yield ui
    assert not ui.errors


def test_compare_two_and_three_answers_and_keep_one(ui):
    ui.send(f"Which cache? {HTML}", f"Same start.\n\nUse an LRU cache for this. ANSWER-1\n\n`{HTML}`")
    ui.send(f"Which cache? {HTML}", f"Same start.\n\nUse an Redis cache for this. ANSWER-2\n\n`{HTML}`")
    ui.send("Something else", "ANSWER-3")
    ui.open("Compare")
    heads, texts = ui.panel.locator(".dshd-head h3"), ui.panel.locator(".dshd-text")
    expect(heads).to_have_text(["Turn 1", "Turn 2"])
    expect(ui.panel.locator("mark")).to_have_text(["LRU", "1", "Redis", "2"])
    expect(ui.panel.locator(".dshd-head").last).to_contain_text("cache hits")
    expect(texts.last).to_contain_text(HTML)
    assert ui.panel.locator("img, script").count() == 0 and ui.page.evaluate("window.hacked") is None
    ui.panel.get_by_text("Full usage").click()
    usage = ui.host.mock.requests[1].usage
    expect(ui.panel.get_by_role("row", name="Cache read")).to_contain_text(f"{usage['cache_read_input_tokens']:,}")

    ui.click("Swap")
    expect(heads).to_have_text(["Turn 2", "Turn 1"])
    ui.panel.get_by_label("Differences only").check()
    expect(texts).to_have_count(2)
    ui.panel.get_by_label("Differences only").uncheck()
    ui.panel.get_by_label("Search the answers").fill("START")
    expect(texts).to_have_text(["Same start."] * 2)
    ui.panel.get_by_label("Third").select_option("3")
    expect(heads).to_have_count(3)

    ui.tab("Chat")
    ui.page.locator('[data-turn-tail="3"]').get_by_role("button", name="Compare").click()
    expect(heads).to_have_text(["Turn 3", "Turn 2"])
    ui.panel.get_by_role("button", name="Keep this one, drop the other").first.click()
    ui.click("Drop")
    expect(heads.last).to_have_text("Turn 2 · dropped")
    ui.tab("Chat")
    ui.send("Next", "ok")
    assert "ANSWER-2" not in ui.host.prompt and "ANSWER-3" in ui.host.prompt

    badge = ui.page.get_by_role("button", name="dropped · restore")
    expect(badge).to_have_count(1)
    badge.click()
    expect(badge).to_have_count(0)
    ui.send("Again", "ok")
    assert "ANSWER-2" in ui.host.prompt


def test_drop_a_range_by_clicking_undo_it_and_apply_a_budget_by_keyboard(ui):
    for number in (1, 2, 3, 4):
        ui.send(f"QUESTION-{number}", "word " * 2000)
    ui.open("Context")
    ui.row(3).click()
    ui.row(2).click()
    preview, rules = (ui.panel.get_by_role("region", name=name) for name in ("Preview", "Rules in force"))
    expect(preview).to_contain_text("Turns 2–3")
    expect(preview).to_contain_text("Goes cold once")
    ui.click("Drop")
    expect(rules).to_contain_text("waits for the next request")

    release = threading.Event()
    ui.start("QUESTION-5", lambda _: release.wait(60) and "ok")
    expect(ui.row(5)).to_have_attribute("data-state", "running")
    ui.row(5).click(force=True)
    expect(ui.panel.locator("[role=row][aria-selected=true]")).to_have_count(0)
    release.set()
    expect(ui.row(5)).to_have_attribute("data-state", "sent")
    assert [f"QUESTION-{number}" in ui.host.prompt for number in (1, 2, 3, 4)] == [True, False, False, True]
    expect(rules).to_contain_text("carried out")

    ui.click("Undo: Turns 2–3")
    expect(rules).to_contain_text("None")
    ui.send("QUESTION-6", "ok")
    assert "QUESTION-2" in ui.host.prompt

    ui.panel.get_by_role("grid").focus()
    for key in ("Home", "Enter", "ArrowDown", "Enter"):
        ui.page.keyboard.press(key)
    expect(preview).to_contain_text("Turns 1–2")
    ui.click("200K")
    expect(preview).to_contain_text("already fits")
    budget = ui.panel.get_by_label("Other, e.g. 80K")
    budget.fill("1K")
    expect(preview).to_contain_text("cannot be met")
    sizes = ui.host.dshd.json("turns", "latest")
    budget.fill(str(sizes["sentTokens"] - sizes["turns"][1]["tokens"] * 5 // 2))
    expect(preview).to_contain_text("Turns 1–3")
    ui.panel.get_by_role("button", name="Drop", exact=True).press("Enter")
    expect(ui.row(3)).to_have_attribute("data-state", "dropped")
    ui.send("QUESTION-7", "ok")
    assert "QUESTION-3" not in ui.host.prompt and "QUESTION-4" in ui.host.prompt


def test_savings_and_the_states_in_which_there_is_nothing_to_show(ui):
    (ui.host.ws / "a.py").write_text(numbered_file() + HTML)
    ui.send("Read it thrice", *(call("read", file_path="a.py") for _ in range(3)), "done")
    ui.open("Compare")
    expect(ui.panel).to_contain_text("Comparing takes two answers")
    ui.open("Savings")
    accounts = ui.host.dshd.json("stats")["accounts"]
    expect(ui.panel.get_by_role("row", name="Repeats folded")).to_contain_text(f"+{accounts['dedupe']:,}")
    expect(ui.panel.get_by_role("row", name="Read again")).to_contain_text(f"−{accounts['reread']:,}")
    expect(ui.panel.get_by_text("net tokens lost")).to_have_count(2)
    expect(ui.panel.get_by_role("img", name="Net tokens by turn").locator("rect")).to_have_count(1)
    ui.panel.get_by_text("read a.py").click()
    expect(ui.panel.get_by_label("What the model got")).to_contain_text("same as in earlier read")
    expect(ui.panel.get_by_label("Original")).to_contain_text(HTML)

    ui.host.dshd.run("stop")
    expect(ui.panel).to_contain_text("Run “dshd start”")
    ui.host.dshd.run("start")
    expect(ui.panel).to_contain_text("Repeats folded")

    ui.visit(ui.session, locale="zh-CN", color_scheme="dark", width=760)
    for name, text in (("上下文", "下一次请求"), ("节省", "折叠重复")):
        ui.open(name)
        expect(ui.panel).to_contain_text(text)
        assert ui.panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    assert ui.panel.evaluate("panel => getComputedStyle(panel).color") == "rgb(249, 250, 251)"


def test_the_route_needs_the_cookie_and_offers_only_the_panels_operations(ui):
    ui.send("One", "ok")
    route, drop = urljoin(ui.url, "api/dshd.call"), {"op": "drop", "session": ui.session, "from": 1, "to": 1}
    assert ui.browser.new_context().request.post(route, data=drop).status == 401
    assert ui.page.request.post(route, data=drop, headers={"Origin": "http://localhost:1"}).status == 403
    for refused in ({"op": "uninstall"}, {"op": "toolResult"}, {"from": "1 --home=/"}, {"session": "--help"}):
        assert ui.page.request.post(route, data=drop | refused).json()["ok"] is False
    assert not ui.host.dshd.home.rules.exists()


def test_a_thousand_turns_draw_only_the_rows_in_view(ui):
    ui.send("One", "ok")
    Log(ui.host.dshd.home.sessions, "long", "/elsewhere").chat(1000)
    ui.page.route(
        "**/api/dshd.call",
        lambda route: route.continue_(post_data=json.dumps(route.request.post_data_json | {"session": "long"})),
    )
    ui.open("Context")
    expect(ui.panel.get_by_role("grid")).to_have_attribute("aria-rowcount", "1001")
    ui.panel.get_by_role("grid").press("End")
    expect(ui.row(1000)).to_be_in_viewport()
    assert ui.panel.locator(".dshd-row").count() < 70


def test_a_fault_in_the_panel_does_not_stop_dshs_ui(host):
    (host.dshd.home.shim / "client.compare.js").write_text("export this is not JavaScript")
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
    "as it is": ("", ""),
    "no store": (r"const store = .*", "const store = undefined"),
    "only openView": (r"actions\?\.setView \?\? ", ""),
    "a string focus": (r"remembered\.focus = turn", "return actions.openView(VIEW, String(turn))"),
    "an object focus": (r"remembered\.focus = turn", "return actions.openView(VIEW, { kind: 'turn', turn, step: 1 })"),
}


@pytest.mark.parametrize("store", STORES)
def test_compare_opens_a_tab_that_is_folded_into_the_more_menu_and_takes_either_form_of_focus(host, store):
    """The host's side cannot be changed, so the copy of the shim is, to get what a newer host would give it."""
    slots = host.dshd.home.shim / "client.slots.js"
    source, changes = re.subn(*STORES[store], slots.read_text(), count=1)
    assert changes == 1
    slots.write_text(source)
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


def test_a_shortened_read_keeps_dshs_file_card(ui):
    (ui.host.ws / "a.py").write_text(numbered_file())
    ui.send("Read it twice", call("read", file_path="a.py"), second := call("read", file_path="a.py"), "Done.")
    assert "same as in earlier read" in ui.host.mock.requests[-1].tool_results()[second["id"]]
    ui.page.get_by_text("Completed in").click()
    card = ui.page.locator(f'[data-chat-call-id="{second["id"]}"]')
    if not card.is_visible():
        ui.page.get_by_text("Read files").first.click()
    card.locator("[data-disclosure-row]").click()
    expect(card).to_contain_text("v_2 = compute_the_value")  # The generic card would show the short form.
    expect(card).not_to_contain_text("[dshd")
