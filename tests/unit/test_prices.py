"""The price of one request, by its moment, its provider and its size."""

from datetime import datetime

import pytest

from dshd.costs.lists import deepseek_lists, models_of, other_providers
from dshd.costs.prices import Pricer
from dshd.index.spending import PRICE_STEPS
from dshd.sessions.usage import Model, Usage
from dshd.store.settings import parse_settings

M = 1_000_000
PEAK = "2026-12-16T02:00Z"
FLASH = Model("deepseek-official", "deepseek-flash")
SONNET = Model("anthropic", "claude-sonnet-4-5-20250929")
OWN = "[[ledger.prices]]\ncacheHit = 0\ncacheMiss = 5\noutput = 0\n"


def cost(when, model=FLASH, usage=Usage(M), settings=""):  # noqa: B008 - it cannot be changed.
    time_ms = round(datetime.fromisoformat(when).timestamp() * 1000)
    found = Pricer(parse_settings(settings).ledger).cost(model, time_ms, usage)
    return found if found is None else round(found, 6)


@pytest.mark.parametrize(
    ("when", "dollars", "yuan"),
    [
        ("2026-08-12T02:00Z", 0.14, 1),  # No peak hours yet.
        ("2026-08-16T15:59Z", 0.14, 1),
        ("2026-08-16T16:00Z", 0.22, 1.5),
        ("2026-08-22T02:00Z", 0.44, 3),  # A Saturday, while every day had peak hours.
        ("2026-08-23T02:00Z", 0.22, 1.5),
        ("2026-08-25T02:00Z", 0.44, 3),
        ("2026-09-11T02:00Z", 0.30, 2),
        ("2026-10-01T02:00Z", 0.15, 1),  # National Day.
        ("2026-10-07T02:00Z", 0.15, 1),  # A day off that was moved there.
        ("2026-10-08T02:00Z", 0.30, 2),
        ("2026-10-08T04:00Z", 0.15, 1),
        ("2027-02-08T07:00Z", 0.15, 1),  # The Spring Festival.
    ],
)
def test_a_request_has_the_list_and_the_hours_of_its_own_moment(when, dollars, yuan):
    assert (cost(when), cost(when, settings="ledger.currency = 'CNY'")) == (dollars, yuan)


def test_the_tables_are_in_order_and_their_tiers_are_kept_apart_on_record():
    assert [one.since for one in deepseek_lists()] == sorted({one.since for one in deepseek_lists()})
    listed = [model for provider in other_providers().providers for model in models_of(provider)]
    assert {price.above for model in listed for price in model.prices} <= set(PRICE_STEPS)
    assert not any(model.is_for("no such model") for model in listed)


@pytest.mark.parametrize("provider", ["relay-east", "ollama", "zai-coding-cn"])
def test_a_model_of_the_same_name_elsewhere_has_no_price_until_the_user_gives_one(provider):
    resold = Model(provider, FLASH.name)
    assert cost(PEAK, resold) is None
    for naming in (f"provider = '{provider}'\nmodel = 'deepseek-flash'", f"model = '{provider}/DeepSeek-Flash'"):
        assert [cost(PEAK, model, settings=OWN + naming) for model in (resold, FLASH)] == [5, 0.3]
    assert [cost(PEAK, model, settings=OWN + "model = 'deepseek-flash'") for model in (resold, FLASH)] == [5, 5]


def test_another_provider_has_cache_writes_tiers_and_dates_and_no_peak_hours():
    usage = Usage(10_000, 100_000, 20_000, 1000)
    assert (
        cost(PEAK, SONNET, usage) == cost("2026-12-16T12:00Z", SONNET, usage) == round(0.03 + 0.03 + 0.075 + 0.015, 6)
    )
    assert [cost(PEAK, SONNET, Usage(tokens)) for tokens in (200_000, 200_001)] == [0.6, 1.200006]
    later = Model("anthropic", "claude-sonnet-4-6")  # Its higher price for long prompts ended in March.
    assert [cost(when, later, Usage(M // 2)) for when in ("2026-03-12T12:00Z", "2026-03-13T12:00Z")] == [3, 1.5]


def test_dollars_are_added_to_yuan_only_at_a_stated_rate(cli, new_log):
    new_log().billed(PEAK, miss=M).billed(PEAK, SONNET.name, miss=100_000, provider=SONNET.provider)
    cli("config", "currency", "cny")
    total = cli("cost")["total"]
    assert (total["cost"], total["inOtherCurrency"], total["unpricedModels"]) == (2, 0.3, [SONNET.label])
    assert "~$0.30 of it has a price in the other currency" in cli("cost", as_text=True)
    assert cli("config", "rate", "7")["rate"] == 7 and cli("cost")["total"]["cost"] == 4.1
    assert "such as 7.1" in cli("config", "rate", "0.14", status=2)


def test_switching_the_currency_does_not_turn_the_users_dollars_into_yuan(dshd, cli, new_log):
    new_log().billed(PEAK, "mine", miss=M)
    dshd.configure(OWN + "model = 'mine'\n")
    cli("config", "currency", "cny")
    assert (cli("cost")["total"]["cost"], cli("cost")["total"]["inOtherCurrency"]) == (None, 5)
    cli("config", "currency", "usd")
    assert cli("cost")["total"]["cost"] == 5


def test_the_date_of_the_newest_list_is_shown(cli, new_log):
    new_log().billed(PEAK, miss=M)
    assert f"DeepSeek's of {deepseek_lists()[-1].since.date()}." in cli("cost", as_text=True)


def test_a_server_side_search_had_a_fee_only_in_november(cli, new_log, clock):
    log = new_log()
    for when in ("2026-10-31T12:00Z", "2026-11-05T12:00Z", "2026-11-19T12:00Z"):
        clock.ms = round(datetime.fromisoformat(when).timestamp() * 1000)
        log.add("web/deepseek-search-llm-request", {"body": {"model": "deepseek-v4-flash"}})
    log.flush()
    report = cli("cost")
    assert [(row["requests"], row["split"]["fees"]) for row in report["rows"]] == [(0, 0.00075)]
    assert report["withoutUsage"] == {"search": 3}
