"""Currencies, and what a model charges."""

from typing import Literal, NamedTuple

Currency = Literal["USD", "CNY"]
MONEY_DIGITS = 8


class Rates(NamedTuple):
    """For one token, at one moment."""

    hit: float
    miss: float
    write: float  # For text that goes into the cache. Where that is charged for, it is the price of all new text.
    output: float
    currency: Currency
    peak_share: float = 0.0  # The part of each price that is due to the peak hours.

    def cost(self, usage: tuple[int, int, int, int]) -> float:
        missed, read, written, output = usage
        return missed * self.miss + read * self.hit + written * self.write + output * self.output

    @property
    def cold(self) -> float:
        """What a token that has to be read afresh costs above a hit."""
        return self.write - self.hit
