"""The panel off the straight path, in Chromium against the real `dsh web`."""

import threading
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.agent import numbered_file
from tests.support.logs import Log
from tests.support.mock_model import call
from tests.support.product import wait_for

TABLE = (
    "| Name | Kind | Size | Owner | Note |\n|-|-|-|-|-|\n| a very long name indeed | x | 1 | me | {} |\n|b|y|2|u|ok|"
)
FIRST = f"""See [the guide](https://a.example/one).

The area is $$x^2$$ in all.

```js
run()
```

```yaml
ports:
  - "80:80"
```

- [ ] Ship it

1. One
1. Two

{TABLE.format("old")}

That is so[^1].

[^1]: The footnote's text.
"""
SECOND = FIRST
for old, new in {"/one": "/two", "^2": "^3", "`js": "`ts", '"80:': '"8080:', "[ ]": "[x]", "old": "new"}.items():
    SECOND = SECOND.replace(old, new)


def selected(ui):
    return [
        int(row.get_attribute("id").rpartition("-")[2])
        for row in ui.panel.locator(".dshd-row[aria-selected=true]").all()
    ]


def test_each_row_that_differs_shows_what_does_and_the_keyboard_follows(ui):
    ui.send("How?", FIRST)
    ui.send("How?", SECOND)
    ui.tail(2).get_by_role("button", name="Compare").press("Enter")
    expect(ui.panel.get_by_role("tab", name="Compare")).to_be_focused()
    expect(ui.panel.get_by_role("columnheader")).to_contain_text(["Turn 1", "Turn 2"])
    right = ui.panel.locator(".dshd-pair > :last-child")
    expect(right.locator(".dshd-source mark")).to_contain_text(["two", "3", "ts", "x"])
    wait_for(lambda: '-"8080:80"oldnew' in "".join(ui.marked()).replace(" ", ""))
    expect(ui.panel).to_contain_text("The footnote's text.")
    assert right.locator("ol").evaluate_all("lists => lists.map(list => list.start)") == [1, 2]
    rows = right.locator("[data-kind=header], [data-kind=row]")
    lefts = rows.evaluate_all("rows => rows.map(row => [...row.children].map(cell => cell.offsetLeft).join())")
    assert len(lefts) == 3 and len(set(lefts)) == 1 and lefts[0].count(",") == 4


def test_a_range_keeps_its_anchor_and_can_be_shortened(ui):
    (ui.host.ws / "a.py").write_text(numbered_file(200))
    ui.send("Read", call("read", file_path="a.py"), "Read.")
    ui.chat(5)
    ui.open("Context")
    ui.row(4).click()
    ui.tab("Chat")
    ui.tab("dshd")
    ui.row(1).locator(".dshd-opener").click()
    ui.row(6).click(modifiers=["Shift"])
    assert selected(ui) == [4, 5, 6]
    ui.row(5).click(modifiers=["Shift"])
    assert selected(ui) == [4, 5]
    ui.panel.locator("[aria-level='2']").click()
    ui.click("Put away")
    ui.confirm("Put away 1 item", "read a.py")
    expect(ui.card("Rules in force")).to_contain_text("read a.py")
    ceiling = ui.card("Make room").get_by_role("textbox", name="Ceiling")
    for typed, value in (("400K", 400_000), ("Off", None)):
        ceiling.fill(typed)
        ceiling.press("Enter")
        wait_for(lambda value=value: ui.host.dshd.json("config")["ceiling"] == value)


def test_a_summary_is_never_lost_nor_sent_unseen(ui):
    ui.chat(3)
    ui.open("Context")
    ui.row(1).click()
    ui.click("Summarise")
    field, may_answer = ui.dialog.get_by_role("textbox"), threading.Event()
    ui.host.mock.script(lambda _: may_answer.wait(30) and "PAID FOR")
    ui.click("Have the model write it")
    expect(field).not_to_be_editable()
    ui.page.keyboard.press("Escape")
    may_answer.set()
    ui.click("Summarise")
    expect(field).to_have_value("PAID FOR")
    field.fill("")
    expect(ui.dialog.get_by_role("button", name="Summarise", exact=True)).to_be_disabled()
    field.fill("TYPED")
    ui.dialog.get_by_role("button", name="Summarise", exact=True).dispatch_event("click")
    expect(ui.dialog).to_have_count(0)
    assert ui.next_request() == [2, 3] and "TYPED" in ui.host.prompt
    ui.host.dshd.drop(ui.session, 1)
    expect(ui.card("Rules in force")).to_contain_text("no effect while a wider cut holds")


def test_periods_are_the_daemons_days_and_a_session_opens_its_explanation(ui):
    ui.chat(1)
    old = Log(ui.host.dshd.home.sessions, "old", "/projects/shop")
    for days in range(1, 9):
        old.billed((datetime.now(UTC) - timedelta(days)).isoformat(), miss=10**6)
    old.billed((datetime.now(UTC) - timedelta(1)).isoformat(), "mystery", miss=5)
    for zone in ("Etc/GMT+12", "Pacific/Kiritimati"):
        ui.visit(ui.session, timezone_id=zone)
        ui.open_overview()
        ui.panel.get_by_role("combobox", name="Period").select_option(label="Last 7 days")
        expect(ui.panel.locator(".dshd-costs tbody tr")).to_have_count(7)
    chart = ui.panel.locator(".dshd-chart")
    assert (
        chart.locator("rect").last.bounding_box()["x"] > chart.bounding_box()["x"] + chart.bounding_box()["width"] * 0.8
    )
    ui.panel.get_by_role("searchbox").fill("QUESTION")
    expect(ui.panel.locator(".dshd-hit").first).to_be_visible()
    ui.panel.get_by_role("searchbox").fill("")
    expect(ui.panel.locator(".dshd-costs tbody tr")).to_have_count(7)
    ui.panel.get_by_role("tab", name="Session").click()
    row = ui.panel.locator(".dshd-costs tbody tr").first
    expect(row).to_contain_text("shop · 20")
    expect(row).to_contain_text("*")
    row.get_by_role("button").click()
    expect(ui.dialog).to_contain_text("The costliest turns")
    ui.page.keyboard.press("Escape")
    held = []
    ui.page.route("**/api/dshd.call", lambda route: held.append(route))  # noqa: PLW0108 - Playwright tags its handlers.
    ui.panel.get_by_role("combobox", name="Period").select_option(label="Last week")
    expect(ui.panel.locator(".dshd-figures")).to_have_count(0)


def test_a_hit_opens_at_its_match_and_a_correction_is_remembered(ui):
    (ui.host.ws / "run").write_text("seq 400; echo 'Error: the kumquat is gone'; seq 400; exit 1")
    ui.send("Never use npm here", call("bash", command="sh run", description="Run"), "Fine.\n\n" * 80 + "A persimmon.")
    ui.tail(1).get_by_role("button", name="Remember").click()
    ui.click("Remember")
    expect(ui.dialog).to_contain_text("Added to")
    assert (ui.host.ws / "AGENTS.local.md").read_text() == "- Never use npm here\n"
    ui.page.keyboard.press("Escape")
    ui.chat(2, "Long.\n\n" * 50)
    in_view = """() => [...CSS.highlights.get('dshd-found') ?? []]
        .filter(range => Math.abs(range.getBoundingClientRect().top - 400) < 350).map(String)"""
    for word in ("persimmon", "kumquat"):
        ui.open_overview()
        ui.panel.get_by_role("searchbox").fill(word)
        ui.panel.locator(".dshd-hit", has_text=word).click()
        wait_for(lambda word=word: ui.page.evaluate(in_view) == [word])
    expect(ui.dialog).to_contain_text("Open in the chat")


def test_the_notes_badge_shows_during_the_first_turn(ui):
    ui.send("Write the exporter", call("write", file_path="a.py", content="x"), "Written.")
    ui.page.get_by_role("button", name="New Session").first.click()
    may_answer = threading.Event()
    ui.start("continue", lambda _: may_answer.wait(30) and "Going on.")
    expect(ui.page.locator(".dshd-in-dock .dshd-badge")).to_be_visible()
    may_answer.set()
    expect(ui.page.locator(".dshd-in-dock")).to_have_count(0)


def test_every_surface_says_that_the_daemon_is_down_and_an_error_goes_with_its_cause(ui):
    ui.chat(1)
    dshd = ui.host.dshd
    dshd.run("preset", "off", "--session", ui.session)
    ui.open("Savings")
    expect(ui.panel).to_contain_text("Shortening is off for this session")
    ui.open("Settings")
    dshd.configure("[broken")
    expect(ui.panel).to_contain_text("is broken at line")
    ui.card("Notes").get_by_role("switch").click()
    expect(ui.panel.get_by_role("alert")).to_be_visible()
    dshd.configure("")
    expect(ui.panel.get_by_role("alert")).to_have_count(0)
    dshd.run("stop")
    expect(ui.panel).to_contain_text("not running")
    expect(ui.page.locator(".dshd-figure")).to_contain_text("dshd is not running")
    ui.open_overview()
    expect(ui.panel).to_contain_text("not running")
    dshd.run("start")
    expect(ui.panel).not_to_contain_text("not running")


def test_a_narrow_window_keeps_dshs_own_actions_in_sight(ui):
    ui.chat(2)
    ui.visit(ui.session, width=420)
    buttons = ui.tail(2).locator("button:visible")
    expect(ui.tail(2).get_by_role("button", name="Drop")).to_be_visible()
    assert max(box["x"] + box["width"] for box in (button.bounding_box() for button in buttons.all())) <= 420
    ui.page.set_viewport_size({"width": 1280, "height": 900})
    ui.page.get_by_text("More").first.click()
    ui.page.get_by_text("Settings").first.click()
    ui.page.get_by_role("dialog").get_by_text("dshd").first.click()
    ui.page.set_viewport_size({"width": 420, "height": 900})
    labels = ui.page.locator(".dshd-settings :is(.dshd-fill, .dshd-field, dd)")
    expect(labels.first).to_be_visible()
    assert min(label.bounding_box()["width"] for label in labels.all()) > 100
