"""The Compare page in Chromium against the real `dsh web`."""

from playwright.sync_api import expect

from tests.browser.ui import HTML
from tests.support.product import wait_for

LISTS = """Use **{}** here.

1. Warm it
{}. Measure it

| Case | Time |
|---|---|
| Hit | {} ms |
| Miss | 12 ms |

"""


def test_markdown_is_drawn_and_marked_by_item_and_row_and_three_answers_say_which_agree(ui):
    ui.send(f"Which? {HTML}", LISTS.format("LRU", 2, 1) + f"Cats sleep all day. {HTML}")
    ui.send(f"Which? {HTML}", LISTS.format("Redis", "2. Clear stale keys\n3", 4) + "A compiler makes code.")
    ui.send("Another", LISTS.format("LRU", 2, 1))
    ui.open("Compare")
    heads, rows = ui.panel.locator(".dshd-head h3"), ui.panel.locator(".dshd-pair[data-same]")
    expect(heads).to_have_text(["Turn 1", "Turn 2"])
    expect(rows.locator("strong")).to_have_text(["LRU", "Redis"])
    expect(rows.get_by_role("rowheader")).to_have_text(list("≠=≠==≠=≠"))
    wait_for(lambda: ui.marked() == ["LRU", "Redis", "1", "4"], "the marks")
    expect(rows.nth(2).get_by_role("cell").first).to_have_accessible_name("Not in this answer")
    expect(ui.panel.get_by_role("group", name="Legend")).to_contain_text("Words that differ")
    assert "|" not in "".join(rows.all_inner_texts()) and not ui.panel.locator("img, script").count()
    ui.panel.get_by_text("Full usage").click()
    usage = ui.host.mock.requests[1].usage
    expect(ui.panel.get_by_role("row", name="Cache read")).to_contain_text(f"{usage['cache_read_input_tokens']:,}")

    ui.click("Swap")
    ui.panel.get_by_label("Third").select_option("3")
    expect(rows.first.locator(".dshd-tag")).to_have_text(["same as turn 3", "same as turn 1"])
    ui.tab("Chat")
    ui.tab("dshd")
    expect(heads).to_have_text(["Turn 2", "Turn 1", "Turn 3"])
    ui.panel.get_by_label("Differences only").check()
    expect(rows).to_have_count(4)
    ui.panel.get_by_label("Search the answers").fill("STALE")
    expect(rows).to_have_count(1)


def test_keep_drops_the_turn_that_it_names_in_a_narrow_scrolled_window_and_only_while_that_holds(ui):
    ui.chat(3, "ANSWER-{}" + "".join(f"\n\nParagraph {number}." for number in range(40)))
    ui.visit(ui.session, width=400, height=800)
    ui.tail(3).get_by_role("button", name="Compare").click()
    heads = ui.panel.locator(".dshd-head")
    expect(heads.locator("h3")).to_have_text(["Turn 2", "Turn 3"])
    ui.panel.get_by_text("Paragraph 39.").first.scroll_into_view_if_needed()
    left, right = (button.bounding_box() for button in heads.get_by_role("button").all())
    assert left["x"] + left["width"] <= right["x"] and 0 < left["y"] < 300

    keep = heads.get_by_role("button", name="Keep turn 3, drop turn 2")
    keep.click()
    expect(ui.dialog).to_have_accessible_name("Drop turn 2")
    expect(ui.dialog).to_be_in_viewport(ratio=1)
    ui.page.keyboard.press("Escape")
    expect(keep).to_be_focused()

    keep.click()
    expect(ui.dialog).to_contain_text("Next request")
    ui.host.dshd.drop("latest", 3)
    ui.dialog.get_by_role("button", name="Drop", exact=True).click(force=True)
    expect(ui.dialog).to_contain_text("no longer holds")
    ui.click("Cancel")
    assert ui.next_request() == [1, 2]

    ui.click("Restore")
    ui.confirm("Restore turn 3")
    ui.panel.get_by_label("Right").select_option("1")
    ui.click("Keep turn 3, drop turn 1")
    ui.confirm("Drop turn 1", "This keeps turn 3.", "QUESTION-1")
    expect(heads.first).to_be_focused()
    assert ui.next_request() == [2, 3]
