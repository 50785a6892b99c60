"""What tokens cost, by model and by the time of the request."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time

from dshd.base.language import listed
from dshd.sessions.usage import Usage
from dshd.store.settings import LedgerSettings, Price

# DeepSeek's list prices of December 2026 for a million tokens at peak hours: cache hit, cache miss, output.
FLASH = {"USD": (0.006, 0.30, 1.20), "CNY": (0.04, 2.0, 8.0)}
PRO = {"USD": (0.044, 1.32, 3.96), "CNY": (0.30, 9.0, 27.0)}
LIST_PRICES = {
    "deepseek-flash": FLASH,
    "deepseek-v4-flash": FLASH,
    "deepseek-v4-flash-vision-exp": FLASH,
    "deepseek-v4-pro": PRO,
}
MONEY_DIGITS = 8
OFF_PEAK_SHARE = 0.5
PEAK_HOURS_UTC = frozenset({1, 2, 3, 6, 7, 8, 9})
TIMES_MS = 86_400_000, 32 * 10**12  # Windows has no local time for the first day of 1970, nor after the year 3000.


def moment_of(time_ms: int) -> datetime:
    """In the local time zone, whose days are those of reports and of a price's `since`."""
    return datetime.fromtimestamp(min(max(time_ms, TIMES_MS[0]), TIMES_MS[1]) / 1000, UTC).astimezone()


def peak_hours(today: date) -> str:
    """In local time, as `09:00-12:00 and 14:00-18:00`."""
    edges = sorted(PEAK_HOURS_UTC ^ {hour + 1 for hour in PEAK_HOURS_UTC})
    local = [f"{datetime.combine(today, time(hour), UTC).astimezone():%H:%M}" for hour in edges]
    return listed(map("-".join, zip(local[::2], local[1::2], strict=True)), with_and=True)


def is_peak(moment: datetime) -> bool:
    """Chinese public holidays are off-peak too, but are not known here."""
    utc = moment.astimezone(UTC)
    return utc.weekday() < 5 and utc.hour in PEAK_HOURS_UTC


def _known(model: str, settings: LedgerSettings) -> Iterator[Price]:
    """The user's own come first, and so win a tie."""
    yield from (price for price in settings.prices if price.model == model)
    if model in LIST_PRICES:
        hit, miss, output = LIST_PRICES[model][settings.currency]
        yield Price(model=model, cache_hit=hit, cache_miss=miss, output=output, off_peak=OFF_PEAK_SHARE)


def price_on(day: date, model: str, settings: LedgerSettings) -> Price | None:
    in_effect = (price for price in _known(model, settings) if price.since <= day)
    return max(in_effect, key=lambda price: price.since, default=None)


def price_at(moment: datetime, model: str, settings: LedgerSettings) -> Price | None:
    """With the off-peak share already taken."""
    if (price := price_on(moment.date(), model, settings)) is None or is_peak(moment):
        return price
    hit, miss, output = (amount * price.off_peak for amount in (price.cache_hit, price.cache_miss, price.output))
    return Price(model=model, cache_hit=hit, cache_miss=miss, output=output)


def cost_of(usage: Usage, price: Price) -> float:
    """At a price that `price_at` gave."""
    return cost(price, True, usage.cache_read, usage.missed, usage.output)


def cost(price: Price, peak: bool, hit: int, miss: int, output: int) -> float:
    at_peak = (hit * price.cache_hit + miss * price.cache_miss + output * price.output) / 1e6
    return at_peak if peak else at_peak * price.off_peak
