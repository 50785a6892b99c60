"""The dated price lists in `tables/`. Amounts are for a million tokens, and fees for a thousand calls.

To add one of DeepSeek's lists, append to `deepseek.json` what changes at that moment. The other two files are written
by `scripts/update_tables.py`.
"""

import re
from bisect import bisect_right
from datetime import date, datetime
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from dshd.base.money import Currency
from dshd.sessions.usage import Model

TABLES = Path(__file__).with_name("tables")
DEEPSEEK_MODELS = {
    "deepseek-flash": "flash",
    "deepseek-v4-flash": "flash",
    "deepseek-v4-flash-vision-exp": "flash",
    "deepseek-v4-pro": "pro",
}

PeakDays = Literal["none", "all", "weekdays", "workdays"]  # The last are weekdays that are no holiday in China.


class DeepSeekList(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    since: datetime
    peak_days: PeakDays | None = None
    models: dict[str, dict[Currency, tuple[float, float, float]]] = {}  # A hit, a miss and output, at peak hours.
    fees: dict[str, dict[Currency, float]] = {}  # By the call's purpose.


@cache
def deepseek_lists() -> list[DeepSeekList]:
    """Oldest first, and each completed with what it leaves as it was."""
    lists = msgspec.json.decode((TABLES / "deepseek.json").read_bytes(), type=list[DeepSeekList])
    for before, after in pairwise(lists):
        after.peak_days = after.peak_days or before.peak_days
        after.models, after.fees = before.models | after.models, before.fees | after.fees
    return lists


@cache
def _starts_ms() -> list[float]:
    return [one.since.timestamp() * 1000 for one in deepseek_lists()]


def list_number_at(time_ms: int) -> int:
    return max(0, bisect_right(_starts_ms(), time_ms) - 1)


class DatedPrice(NamedTuple):
    """In dollars."""

    since: date
    above: int  # It holds for prompts of more tokens than this.
    hit: float
    miss: float
    write: float
    output: float


class Listed(NamedTuple):
    names: tuple[str, ...]
    beginnings: tuple[str, ...]
    pattern: str
    prices: tuple[DatedPrice, ...]  # Where several hold, the last does.

    def is_for(self, name: str) -> bool:
        is_named = name in self.names or name.startswith(self.beginnings)
        return is_named or (bool(self.pattern) and re.match(self.pattern, name) is not None)


class Providers(msgspec.Struct):
    date: date
    providers: dict[str, msgspec.Raw]


@cache
def other_providers() -> Providers:
    return msgspec.json.decode((TABLES / "providers.json").read_bytes(), type=Providers)


@cache
def models_of(provider: str) -> list[Listed]:
    table = other_providers().providers.get(provider)
    return msgspec.json.decode(table, type=list[Listed]) if table else []


def listed_price(model: Model, day: date, price_step: int) -> DatedPrice | None:
    """Of a provider other than DeepSeek. `day` is in UTC."""
    holding = [price for price in _prices_of(model) if price.since <= day and price.above <= price_step]
    return holding[-1] if holding else None


@lru_cache(maxsize=256)
def _prices_of(model: Model) -> tuple[DatedPrice, ...]:
    name = model.name.lower()
    return next((listed.prices for listed in models_of(model.provider) if listed.is_for(name)), ())
