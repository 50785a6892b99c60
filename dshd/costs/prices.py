"""The one pricer: what a request costs, by its provider, its model, its size and its own moment."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple

from dshd.base.money import Currency, Rates
from dshd.costs.hours import is_peak, local_day, utc_day
from dshd.costs.lists import DEEPSEEK_MODELS, deepseek_lists, list_number_at, listed_price
from dshd.index.spending import NO_REQUESTS, SLOT_MS, Spent, price_step
from dshd.sessions.usage import Model, Usage
from dshd.store.settings import LedgerSettings, Price

OFF_PEAK_SHARE = 0.5
MILLION = 1e6
CALLS_A_FEE = 1000
REMEMBERED = 20_000


class Period(NamedTuple):
    """All about a moment that a price can depend on."""

    day: date
    utc_day: date
    list_number: int
    is_peak: bool
    is_peak_of_own: bool  # The user's own prices go by the hours of today's list.


def period_of(slot: int) -> Period:
    time_ms = slot * SLOT_MS
    peaks = is_peak(time_ms), is_peak(time_ms, "workdays")
    return Period(local_day(time_ms), utc_day(time_ms), list_number_at(time_ms), *peaks)


class Pricer:
    def __init__(self, settings: LedgerSettings, currency: Currency | None = None) -> None:
        self.currency = currency or settings.currency
        self._settings = settings
        self.period_of = lru_cache(REMEMBERED)(period_of)
        self.quote = lru_cache(REMEMBERED)(self._quote)
        self.cost_of = lru_cache(REMEMBERED)(self._cost_of)

    def rates(self, model: Model, time_ms: int, prompt_tokens: int = 0) -> Rates | None:
        """None if there is no price in this currency."""
        quoted = self.quote(model, self.period_of(time_ms // SLOT_MS), price_step(prompt_tokens))
        return quoted if quoted and quoted.currency == self.currency else None

    def has_peak_prices(self, model: Model, time_ms: int) -> bool:
        at_peak = self.period_of(time_ms // SLOT_MS)._replace(is_peak=True, is_peak_of_own=True)
        rates = self.quote(model, at_peak, 0)
        return rates is not None and rates.peak_share > 0

    def cost(self, model: Model, time_ms: int, usage: Usage) -> float | None:
        rates = self.rates(model, time_ms, usage.prompt)
        return rates.cost(usage) if rates else None

    def _cost_of(self, spent: Spent) -> float | None:
        if spent.purpose in NO_REQUESTS:
            return self.fees_of(spent)
        rates = self.rates(spent.model, spent.time_ms, spent.step + 1)
        return rates.cost(spent.usage) if rates else None

    def fees_of(self, spent: Spent) -> float:
        fees = deepseek_lists()[self.period_of(spent.slot).list_number].fees
        has_fee = spent.model.is_deepseeks and spent.purpose in fees
        return spent.requests * fees[spent.purpose][self.currency] / CALLS_A_FEE if has_fee else 0.0

    def _quote(self, model: Model, period: Period, step: int) -> Rates | None:
        """In the other currency if the price is listed only in that, and the user has stated no rate of exchange."""
        rates = self._own(model, period) or self._listed(model, period, step)
        yuan_per_dollar = self._settings.yuan_per_dollar
        if rates is None or rates.currency == self.currency or not yuan_per_dollar:
            return rates
        factor = yuan_per_dollar if self.currency == "CNY" else 1 / yuan_per_dollar
        return _scaled(rates[:4], factor, self.currency, rates.peak_share)

    def _own(self, model: Model, period: Period) -> Rates | None:
        holding = [price for price in self._settings.prices if _is_for(price, model) and price.since <= period.day]
        price = max(holding, key=lambda price: (price.provider is not None, price.since), default=None)
        if price is None:
            return None
        write = price.cache_miss if price.cache_write is None else price.cache_write
        amounts = price.cache_hit, price.cache_miss, write, price.output
        currency = price.currency or self._settings.currency_of_prices
        return _at_hour(amounts, currency, price.off_peak, at_peak=period.is_peak_of_own)

    def _listed(self, model: Model, period: Period, step: int) -> Rates | None:
        if not model.is_deepseeks:
            price = listed_price(model, period.utc_day, step)
            return _scaled(price[2:], 1 / MILLION, "USD") if price else None
        if model.name.lower() not in DEEPSEEK_MODELS:
            return None
        price_list = deepseek_lists()[period.list_number]
        hit, miss, output = price_list.models[DEEPSEEK_MODELS[model.name.lower()]][self.currency]
        off_peak = 1.0 if price_list.peak_days == "none" else OFF_PEAK_SHARE
        return _at_hour((hit, miss, miss, output), self.currency, off_peak, at_peak=period.is_peak)


def _is_for(price: Price, model: Model) -> bool:
    """A model can also be named as reports show it, with its provider in front."""
    name = price.model.lower()
    if price.provider is None:
        return name in (model.name.lower(), model.label.lower())
    return Model(price.provider, name).label.lower() == model.label.lower()


def _at_hour(
    amounts: tuple[float, float, float, float], currency: Currency, off_peak: float, *, at_peak: bool
) -> Rates:
    if at_peak:
        return _scaled(amounts, 1 / MILLION, currency, 1 - off_peak)
    return _scaled(amounts, off_peak / MILLION, currency)


def _scaled(
    amounts: tuple[float, float, float, float], factor: float, currency: Currency, peak_share: float = 0.0
) -> Rates:
    hit, miss, write, output = (amount * factor for amount in amounts)
    return Rates(hit, miss, write, output, currency, peak_share)
