"""The figure beside the composer and the guard's card, in Chromium against the real `dsh web`."""

import json
import threading

from playwright.sync_api import expect

from dshd.base.clock import now_ms
from tests.browser.ui import HTML
from tests.host.test_guard import PRICES, work
from tests.support.mock_model import call
from tests.support.product import wait_for

FLASH_PRICES = PRICES.replace("v4-", "")


def figure(ui):
    return ui.page.locator(".dshd-figure").first


def in_peak_hours(ui):
    """Only the page is told so, as a test cannot wait for them."""

    def answer(route):
        reply = route.fetch().json()
        route.fulfill(json=reply | {"isPeak": True} if "isPeak" in reply else reply)

    ui.page.route("**/api/dshd.call", answer)


def test_the_figure_moves_in_a_turn_and_a_limit_is_offered_reached_and_lifted_on_dshs_card(ui):
    host = ui.host
    host.dshd.configure(FLASH_PRICES)
    ui.chat(1)
    ui.open("Context")
    expect(ui.card("Set a spending limit?")).to_contain_text("$1 a session")
    ui.click("Set these")
    wait_for(lambda: all(host.dshd.json("limit")["limits"].values()))
    expect(ui.card("Set a spending limit?")).to_have_count(0)
    figure(ui).click()
    for name, amount in (
        ("A session with", "2.4"),
        ("All sessions, in the last", ""),
        ("All sessions, in a day", "a lot"),
    ):
        ui.dialog.get_by_label(name).fill(amount)
        ui.dialog.get_by_label(name).press("Enter")
    expect(ui.dialog.get_by_role("alert")).to_contain_text("not an amount")
    ui.dialog.get_by_label("All sessions, in a day").fill("$50")
    ui.dialog.get_by_label("All sessions, in a day").press("Enter")
    wait_for(lambda: [it and it["amount"] for it in host.dshd.json("limit")["limits"].values()] == [2.4, None, 50])
    ui.page.keyboard.press("Escape")
    ui.tab("Chat")

    seen = threading.Event()
    ui.start("Go.", work, work, lambda request: seen.wait(60) and work(), "FINISHED")
    expect(figure(ui)).to_have_attribute("data-level", "near")
    expect(figure(ui)).to_contain_text("$2.0")
    seen.set()
    expect(ui.page.get_by_text("its limit is $2.40.")).to_be_visible()
    assert len(host.mock.requests) == 4
    ui.page.get_by_text("Go on for another $2.40").click()
    submit_card(ui)
    expect(ui.page.get_by_text("FINISHED")).to_be_visible()
    expect(figure(ui)).to_have_attribute("data-level", "reached")


def submit_card(ui):
    ui.page.get_by_role("button", name="Submit").click()


def test_a_loops_card_shows_the_call_as_text_and_closing_it_stops_the_turn(ui):
    ui.host.mock.default = lambda request: call("glob", pattern=HTML)
    ui.start("Go.")
    expect(ui.page.get_by_text(f"10 times running: glob {HTML}")).to_be_visible()
    ui.page.get_by_role("button", name="Dismiss").click()
    expect(ui.page.get_by_text("dshd stopped this turn").first).to_be_visible()
    assert len(ui.host.mock.requests) == 10


def test_a_hold_shows_its_time_and_ends_with_a_click_or_with_stop(ui):
    host = ui.host
    ui.chat(1)
    in_peak_hours(ui)
    figure(ui).click()
    expect(ui.dialog.get_by_role("button", name="Hold until")).to_be_visible()
    ui.page.keyboard.press("Escape")
    ui.page.unroute_all(behavior="ignoreErrors")
    host.dshd.home.limits.write_text(json.dumps({"later": {ui.session: now_ms() + 3_600_000}}))
    ui.start("HELD")
    expect(figure(ui)).to_contain_text("held until")
    ui.page.get_by_role("button", name="Stop").click()
    ui.start("And this.", "FINISHED")
    assert len(host.mock.requests) == 1
    ui.page.get_by_role("button", name="Go on now").click()
    expect(ui.page.get_by_text("FINISHED")).to_be_visible()
    assert "HELD" in host.prompt
