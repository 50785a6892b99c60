"""The Context page in Chromium against the real `dsh web`."""

import threading

from playwright.sync_api import expect

from tests.browser.ui import HTML
from tests.support.agent import numbered_file
from tests.support.mock_model import call

LONG = "word " * 2000


def read(ui, name, turn):
    (ui.host.ws / name).write_text(numbered_file(tag=name[0]))
    ui.send(f"QUESTION-{turn}", call("read", file_path=name), "Read.")


def test_by_keyboard_alone_a_range_is_dropped_a_part_restored_and_a_budget_met(ui):
    ui.chat(4, LONG)
    ui.open("Context")
    rules, press = ui.card("Rules in force"), ui.page.keyboard.press
    ui.panel.get_by_role("treegrid").focus()
    for key in ("Home", "Space", "Shift+ArrowDown", "Shift+ArrowDown", "Tab", "Enter"):
        press(key)
    expect(ui.dialog).to_have_accessible_name("Drop turns 1–3")
    expect(ui.dialog.get_by_role("button", name="Drop", exact=True)).to_be_enabled()
    expect(ui.dialog).to_be_in_viewport(ratio=1)
    press("Enter")
    expect(rules).to_contain_text("waits for the next request")
    expect(ui.panel.locator(".dshd-turns")).to_be_focused()

    release = threading.Event()
    ui.start("QUESTION-5", lambda _: release.wait(60) and "ok")
    expect(ui.row(5)).to_have_attribute("data-state", "running")
    ui.row(5).click(force=True)
    expect(ui.panel.locator("[role=row][aria-selected=true]")).to_have_count(0)
    release.set()
    expect(ui.row(5)).to_have_attribute("data-state", "sent")
    expect(rules).to_contain_text("carried out")
    assert "QUESTION-3" not in ui.host.prompt
    ui.panel.locator(".dshd-marks button").focus()
    expect(ui.panel.locator(".dshd-pointed-at")).to_contain_text("Cold, as a rule changed")

    ui.host.remote("fork", session=ui.session, afterTurn=4, child="the-fork")
    ui.row(2).click()
    ui.click("Restore")
    ui.confirm("Restore turn 2", "This also changes 1 fork: “QUESTION-1”", "Next request")
    assert ui.next_request() == [2, 4, 5]

    budget = ui.panel.get_by_label("Drop old turns to fit")
    for typed, said in (("200K", "already fits"), ("1K", "cannot be met")):
        budget.fill(typed)
        press("Enter")
        expect(ui.dialog).to_contain_text(said)
        press("Escape")
        expect(budget).to_be_focused()
    budget.fill(str(ui.host.dshd.json("turns", ui.session)["sentTokens"] - 1000))
    press("Enter")
    ui.confirm("Drop turn 2")
    assert ui.next_request() == [4, 5]


def test_each_finer_cut_is_previewed_carried_out_and_undone(ui):
    ui.host.dshd.configure("[sweep]\nkeepRequests = 1")
    for turn, name in enumerate(("a.py", "b.py", "c.py", "d.py"), 1):
        read(ui, name, turn)
    ui.open("Context")
    ui.row(1).locator(".dshd-opener").click()
    ui.panel.get_by_role("row", name="read a.py").click()
    ui.click("Put away")
    ui.confirm("Put away 1 item")
    ui.row(2).click()
    ui.click("Drop the work")
    ui.confirm("Drop the work in turn 2")
    ui.row(3).click()
    ui.click("Summarise")
    ui.host.mock.script("MODEL-SUMMARY")
    ui.click("Have the model write it")
    expect(ui.dialog.get_by_role("textbox")).to_have_value("MODEL-SUMMARY")
    ui.dialog.get_by_role("textbox").fill(f"--dry EDITED {HTML}")
    ui.confirm("Summarise turn 3")
    ui.row(4).click()
    ui.click("Pin")
    ui.confirm("Pin turn 4")

    def files_sent():
        ui.next_request()
        return [name for name in "abcd" if f"{name}_60 =" in ui.host.prompt]

    assert files_sent() == ["d"] and "--dry EDITED" in ui.host.prompt
    undone = {"1 item put away": "1 item", "Turn 3 summarised": "summarised turn 3"}
    for name, title in (undone | {"The work in turn 2 dropped": "the work in turn 2"}).items():
        ui.click(f"Undo: {name}")
        ui.confirm(f"Restore {title}")
    assert files_sent() == list("abcd")
    ui.click("Sweep")
    ui.confirm("Put away 3 items")
    assert files_sent() == ["d"]
    expect(ui.card("Rules in force")).to_contain_text("3 items swept✓ carried out")


def test_after_a_compaction_a_drop_can_be_undone_and_differs_from_what_is_in_the_summary(ui):
    ui.chat(3, LONG)
    ui.host.dshd.drop("latest", 1)
    ui.chat(1)
    ui.host.remote("command", session=ui.session, text="/compact")
    ui.chat(1)
    ui.open("Context")
    rules = ui.card("Rules in force")
    expect(ui.row(1)).to_contain_text("dropped")
    expect(ui.row(2)).to_contain_text("in DSH’s summary")
    expect(rules).to_contain_text("carried out")

    ui.row(3).click()
    ui.row(5).click()
    ui.click("Drop")
    ui.confirm("Drop turns 3, 5", "DSH has already compacted turn 3; its summary is still sent.")
    assert 5 not in ui.next_request() and "MOCK SUMMARY" in ui.host.prompt
    expect(rules.get_by_role("listitem")).to_contain_text(["carried out", "summary of it is still sent", "carried out"])
    ui.tab("Chat")
    ui.tail(1).get_by_role("button", name="dropped").click()
    ui.confirm("Restore turn 1", "follows that summary")
    assert 1 in ui.next_request()


def test_a_drop_that_puts_text_back_says_why_and_a_failed_turn_shows_at_390_px(ui):
    read(ui, "a.py", 1)
    read(ui, "a.py", 2)
    ui.send("QUESTION-3", 400)
    ui.visit(ui.session, width=390, height=800)
    expect(ui.tail(3).get_by_role("button", name="Drop: Turn 3")).to_be_visible()
    ui.open("Context")
    expect(ui.row(3)).to_contain_text("Failed")
    assert ui.row(1).get_by_text("QUESTION-1").bounding_box()["width"] > 80
    ui.row(1).click()
    ui.click("Drop")
    ui.confirm("Drop turn 1", "put back into turn 2")
    expect(ui.panel.locator(".dshd-figures")).to_contain_text("Put back")
    assert ui.next_request() == [2, 3] and "a_60 =" in ui.host.prompt
    ui.open("Savings")
    expect(ui.card("Shortened results")).to_contain_text("tokens put back")


def test_close_cold_requests_share_a_mark_and_the_notice_of_a_ceiling_goes_with_its_cause(ui):
    ui.host.dshd.configure("guard.repeatedCalls = 0\nsweep.ceiling = '2K'")
    ui.host.mock.on_request = lambda request: ui.host.mock.forget()
    ui.send("Look", *(call("glob", pattern=f"{number}.py") for number in range(23)), "Done.")
    ui.open("Context")
    expect(ui.panel.locator(".dshd-marks button")).to_have_text(["▼2"] * 11 + ["▼"])
    expect(ui.panel).to_contain_text("above the ceiling of 2,000 tokens")
    ui.host.dshd.run("config", "ceiling", "off")
    expect(ui.panel).not_to_contain_text("above the ceiling")


def test_while_drops_cannot_be_applied_the_panel_says_so_and_offers_none(ui):
    ui.chat(2)
    ui.host.dshd.home.session_database.parent.mkdir()
    ui.host.dshd.home.session_database.touch()
    ui.open("Context")
    expect(ui.panel).to_contain_text("Drops do not reach the model")
    ui.row(1).click()
    ui.click("Drop")
    expect(ui.dialog).to_contain_text("SQLite")
    expect(ui.dialog.get_by_role("button", name="Drop", exact=True)).to_have_attribute("aria-disabled", "true")
