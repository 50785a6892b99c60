"""The plugin as most users meet it: added, used and removed on DSH's Plugins page, with no Python and no terminal."""

from playwright.sync_api import expect

from tests.browser.ui import web_ui
from tests.support import plugin
from tests.support.product import wait_for


def add(page, tarball):
    page.get_by_role("button", name="Plugins", exact=True).first.click()
    page.get_by_role("button", name="Add plugin", exact=True).click()
    page.get_by_role("textbox", name="Package name or address").fill(str(tarball))
    page.get_by_role("dialog").get_by_role("button", name="Install", exact=True).click()
    page.get_by_role("button", name="Enable now").click()
    page.get_by_role("button", name="dshd", exact=True).wait_for()


def uninstall(page):
    page.get_by_role("button", name="Plugins", exact=True).first.click()
    page.get_by_role("button", name="View dshd-shim").click()
    page.get_by_role("button", name="Uninstall dshd-shim").click()
    page.get_by_role("dialog").get_by_role("button", name="Uninstall").click()
    expect(page.get_by_role("button", name="dshd", exact=True)).to_have_count(0)


def test_the_wrong_tarball_says_so_and_the_right_one_needs_no_terminal(bare_host, tmp_path):
    host = bare_host
    plugin.take_python_off_the_path(host)
    with web_ui(host) as ui:
        page = ui.visit()
        ui.chat(2)
        add(page, plugin.built("plugin-*-darwin-arm64"))
        ui.open_overview()
        expect(ui.panel).to_contain_text("built for darwin-arm64, and this computer is linux-x64")
        ui.visit(ui.session, locale="zh-CN")
        ui.open("上下文")
        expect(ui.panel).to_contain_text("请卸载它")
        ui.page.screenshot(path=tmp_path / "wrong.png")
        uninstall(ui.visit(ui.session))

        add(ui.page, plugin.built("plugin-*-linux-x64"))
        ui.visit(ui.session)
        ui.open("Context")
        ui.row(1).click()
        ui.click("Drop")
        ui.confirm("Drop turn 1")
        assert ui.next_request() == [2]

        ui.open("Settings")
        before = plugin.daemon(host).pid
        ui.click("Restart dshd")
        expect(ui.card("Health")).to_contain_text("No problems.")
        expect(ui.card("Health")).to_contain_text(str(host.dshd.home.launchers / "dshd"))
        assert plugin.daemon(host).pid != before
        ui.visit(ui.session, locale="zh-CN")
        ui.open("设置")
        ui.click("检查")
        ui.card("运行状况").get_by_text("加入 PATH").scroll_into_view_if_needed()
        ui.page.screenshot(path=tmp_path / "health.png")

        uninstall(ui.visit(ui.session))
        wait_for(lambda: not host.dshd.pid, "the daemon to end")
    assert host.dshd.home.rules.exists()
