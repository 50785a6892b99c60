"""What dshd adds to the chat, in Chromium against the real `dsh web`."""

from playwright.sync_api import expect

from tests.browser.ui import HTML, web_ui
from tests.support.agent import numbered_file
from tests.support.mock_model import call


def test_a_turn_is_dropped_and_restored_from_the_chat_while_the_daemon_is_down_and_dsh_is_blamed_for_its_own(host):
    with web_ui(host) as ui:
        ui.visit()
        ui.chat(3)
        host.dshd.run("stop")
        ui.tail(2).hover()
        ui.tail(2).get_by_role("button", name="Drop: Turn 2").click()
        ui.confirm("Drop turn 2")
        assert ui.next_request() == [1, 3]
        ui.visit(ui.session)
        ui.open("Context")
        expect(ui.panel).to_contain_text("dshd is not running")
        expect(ui.card("Rules in force")).to_contain_text("carried out")
        ui.tab("Chat")
        ui.tail(2).get_by_role("button", name="dropped · restore").click()
        ui.confirm("Restore turn 2")
        assert ui.next_request() == [1, 2, 3]
        host.dshd.run("start")
        ui.open("Context")
        expect(ui.row(1)).to_be_visible()
        expect(ui.panel).not_to_contain_text("dshd is not running")
        host.remote("quit")
        expect(ui.panel.get_by_role("alert").first).to_contain_text("DSH is not answering")


def test_the_command_answers_in_a_new_session_and_over_the_tab_and_leads_with_the_result(ui):
    answer = ui.page.get_by_role("region", name="/dshd")
    ui.start("/dshd help")
    expect(answer).to_contain_text("/dshd drop TURNS")
    ui.page.keyboard.press("Escape")
    expect(answer).to_have_count(0)
    ui.chat(3)
    ui.start("/dshd drop 2")
    expect(ui.page.get_by_text("Dropped turn 2: ~")).to_be_visible()
    expect(answer).to_have_count(0)
    ui.open("Context")
    ui.start("/dshd drop 3 4x")
    expect(answer).to_have_text("“4x” names no turns. Try: `/dshd help drop`")
    assert ui.next_request() == [1, 3]


def test_a_shortened_read_keeps_dshs_card_and_gains_a_badge_and_the_next_sessions_note_can_be_read(ui):
    (ui.host.ws / "a.py").write_text(numbered_file())
    ui.send(f"Read it twice {HTML}", call("read", file_path="a.py"), second := call("read", file_path="a.py"), "Done.")
    assert "same as in earlier read" in ui.host.mock.requests[-1].tool_results()[second["id"]]
    ui.page.get_by_text("Completed in").click()
    card = ui.page.locator(f'[data-chat-call-id="{second["id"]}"]')
    if not card.is_visible():
        ui.page.get_by_text("Read files").first.click()
    card.locator("[data-disclosure-row]").click()
    expect(card).to_contain_text("v_2 = compute_the_value")  # The generic card would show the short form.
    expect(card).not_to_contain_text("[dshd")
    expect(ui.page.locator(".dshd-on-card")).to_have_count(1)
    card.get_by_role("button", name="see the original").click()
    expect(ui.dialog.get_by_role("region", name="Original")).to_contain_text("v_60 =")
    ui.page.keyboard.press("Escape")

    ui.page.get_by_role("button", name="New Session").first.click()
    expect(ui.tail(1)).to_have_count(0)
    ui.turns = 0
    ui.send("continue", "ok")
    ui.tail(1).get_by_role("button", name="Note on an earlier session").click()
    sent = [block["text"] for block in ui.host.mock.requests[-1].body["messages"][-1]["content"]]
    assert ui.dialog.get_by_role("region").inner_text() in sent


def test_slash_and_the_daemon_speak_the_language_of_the_page(ui, tmp_path):
    ui.chat(3, "ANSWER-{} " + "word " * 400)
    ui.host.dshd.drop("latest", 2)
    ui.chat(1)
    page = ui.visit(ui.session, locale="zh-CN")
    ui.open("上下文")
    expect(ui.panel).to_contain_text("¥")
    ui.row(1).click()
    ui.click("丢弃")
    expect(ui.dialog).to_contain_text("¥")
    ui.click("取消")
    for typed, said in (("/dshd explain", "你丢弃了第 2 轮"), ("/dshd turns", "下一次请求约有")):
        page.locator("[contenteditable=true]").first.click()
        page.keyboard.insert_text(typed)
        page.get_by_role("button", name="发送消息").click()
        expect(page.locator(".dshd-answer")).to_contain_text(said)
    box = page.locator(".dshd-answer pre")
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.screenshot(path=tmp_path / "slash.png")
