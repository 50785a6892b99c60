"""Savings, settings and the page for all sessions, in Chromium against the real `dsh web`."""

from playwright.sync_api import expect

from dshd.demo.samples import failing_test_run
from tests.browser.ui import HTML
from tests.support.agent import numbered_file
from tests.support.logs import Log
from tests.support.mock_model import call
from tests.support.product import BALANCED, wait_for


def test_an_original_is_numbered_marked_wrapped_and_plain_and_the_figures_follow_forks_and_other_sessions(ui):
    ui.host.dshd.configure(BALANCED)
    run = failing_test_run().replace("PASSED", "\x1b[32mPASSED\x1b[0m").removesuffix("[exit code: 1]")
    (ui.host.ws / "run.txt").write_text(f"{run}{HTML}{'x' * 900}\n")
    (ui.host.ws / "check").write_text("cat run.txt")
    ui.send("Test it", call("bash", command="sh check", description="Test"), "One fails.")
    ui.open("Compare")
    expect(ui.panel).to_contain_text("This takes two answers")
    ui.open("Savings")
    trimmed = f"+{ui.host.dshd.json('stats')['accounts']['trim']:,}"
    expect(ui.card("This session").get_by_role("row", name="Noise removed")).to_contain_text(trimmed)
    ui.panel.get_by_role("button", name="sh check").click()
    lines = ui.dialog.get_by_role("region", name="Original")
    expect(lines.locator('[data-line="100"] mark')).to_contain_text("test_case_98 PASSED [")
    expect(lines.locator("span")).to_contain_text(["assert 10.0 == 10.01", HTML])
    assert "[32m" not in lines.inner_text() and lines.evaluate("box => box.scrollWidth <= box.clientWidth")
    ui.dialog.get_by_role("tab", name="What the model got").click()
    expect(ui.dialog).to_contain_text("passing tests")
    ui.page.keyboard.press("Escape")

    ui.host.remote("fork", session=ui.session, afterTurn=1, child="the-fork")
    with ui.host.sdk() as other:
        (ui.host.ws / "a.py").write_text(numbered_file())
        ui.host.mock.script(call("read", file_path="a.py"), call("read", file_path="a.py"), "Read.")
        other.run("Read it twice", session_id="other")
    expect(ui.card("All sessions")).to_contain_text("Repeats folded")
    ui.visit("the-fork")
    ui.open("Savings")
    expect(ui.card("This session")).to_contain_text("Nothing yet")
    expect(ui.card("Shortened results")).to_contain_text("1 more was shortened before this session was forked")
    expect(ui.card("Shortened results").get_by_role("button")).to_have_count(0)


def test_settings_take_effect_keep_comments_and_show_a_broken_files_line(ui):
    dshd, choose = ui.host.dshd, lambda label, value: ui.panel.get_by_label(label).select_option(value)
    dshd.configure("# mine\n")
    (ui.host.ws / "a.py").write_text(numbered_file())
    ui.chat(1)
    ui.open("Settings")
    choose("Preset for all sessions", "lean")
    choose("Preset for this session", "off")
    choose("Currency", "CNY")
    ui.panel.get_by_role("switch", name="Notes").click()
    ui.panel.get_by_label("Ceiling").fill("400k")
    ui.page.keyboard.press("Enter")
    expect(ui.panel).to_contain_text("Above 400,000 tokens")
    wanted = {"preset": "lean", "ceiling": 400_000, "notes": False, "currency": "CNY"}
    wait_for(
        lambda: wanted.items() <= dshd.json("config").items() and dshd.json("preset", "--session", "latest")["isOwn"]
    )
    ui.send("Read it twice", call("read", file_path="a.py"), call("read", file_path="a.py"), "Read.")
    assert ui.host.prompt.count("v_60 =") == 2 and "# mine" in dshd.home.settings.read_text()

    dshd.configure('[ledger]\n\ncurrency = "EUR"')
    dshd.home.rules.write_text('{"version": 1,\n"sessions": oops}')
    expect(ui.panel.locator(".dshd-warning")).to_contain_text(
        ["scalpel-drop.json is broken at line 2", "config.toml is broken at line 3"]
    )
    choose("Currency", "USD")
    expect(ui.panel.get_by_role("alert")).to_contain_text("config.toml")
    expect(ui.panel.get_by_label("Currency")).to_have_value("CNY")
    assert "EUR" in dshd.home.settings.read_text()


def test_the_sidebars_page_shows_cost_and_a_hit_opens_its_session_at_that_turn(ui):
    ui.open_overview()
    expect(ui.panel).to_contain_text("Start a session")
    with ui.host.sdk() as dsh:
        for number in range(1, 41):
            ui.host.mock.script(f"ANSWER-{number}" + "\n\nMore." * 5)
            dsh.run(f"登录 {HTML}" if number == 3 else f"QUESTION-{number}", session_id="long")
    Log(ui.host.dshd.home.sessions, "helper", "/elsewhere", origin="subagent").turn("a xylophone", "**bold**")
    ui.page.reload()
    ui.open_overview()
    ui.panel.get_by_role("tab", name="Model").click()
    expect(ui.panel.get_by_role("row", name="deepseek").first).to_contain_text("40")
    ui.panel.get_by_role("tab", name="Project").click()
    expect(ui.panel.get_by_role("rowheader")).to_have_text([str(ui.host.ws), "/elsewhere"])

    ui.panel.get_by_role("searchbox").fill("XYLO")
    ui.panel.get_by_role("button", name="a xylophone").click()
    expect(ui.dialog.locator("strong")).to_have_text("bold")
    ui.page.keyboard.press("Escape")
    ui.panel.get_by_role("searchbox").fill("登录")
    expect(ui.panel.locator("mark")).to_have_text("登录")
    ui.panel.locator(".dshd-hit").click()
    expect(ui.page.get_by_text("ANSWER-3", exact=True)).to_be_in_viewport()


def test_standing_context_money_and_advice(ui):
    (ui.host.ws / "AGENTS.md").write_text(f"Use pnpm. {HTML}")
    ui.chat(2)
    ui.send("Think", [{"type": "thinking", "thinking": " ".join(map(str, range(20_000)))}, "Yes."])
    ui.open("Context")
    expect(ui.panel).to_contain_text("DSH compacts at")
    ui.panel.get_by_role("tab", name="Money").click()
    expect(ui.panel.locator(".dshd-pointed-at")).to_contain_text("tokens of reasoning")
    expect(ui.panel.locator(".dshd-plot [data-part=output]")).to_have_count(3)
    ui.card("In every request").get_by_role("button", name="AGENTS.md").click()
    expect(ui.dialog.locator("pre")).to_contain_text(f"Use pnpm. {HTML}")
    ui.page.keyboard.press("Escape")
    ui.open_overview()
    expect(ui.card("What would lower the bill")).to_contain_text("no saving is claimed")
