"""What a user may type for each setting, and where it goes in config.toml. No I/O."""

from contextlib import suppress

from dshd.base.errors import DshdError
from dshd.base.language import listed, tr
from dshd.base.sizes import ceiling_amount

PLACES = {
    "ceiling": ("sweep", "ceiling"),
    "notes": ("inject", "enabled"),
    "rate": ("ledger", "yuanPerDollar"),
    "loops": ("guard", "repeatedCalls"),
    "repeats": ("guard", "repeatedText"),
}
CHOICES: dict[str, dict[str, object]] = {
    "ceiling": {"off": None},
    "rate": {"off": None},
    "loops": {"on": None, "off": 0},
    "repeats": {"on": None, "off": False},
    "notes": {"on": True, "off": False},
    "currency": {"usd": "USD", "cny": "CNY"},
}


def value_of(name: str, typed: str, standing_tokens: int) -> object:
    if typed.lower() in CHOICES[name]:
        return CHOICES[name][typed.lower()]
    if name == "loops" and typed.isdecimal() and len(typed) < 9:
        return int(typed)
    if name == "rate":
        return _rate(typed)
    if name != "ceiling":
        raise DshdError(
            tr("{typed!r} is no value for {name}", typed=typed, name=name),
            fix=tr("choose from {choices}", choices=listed(CHOICES[name])),
            code="usage",
        )
    try:
        ceiling_amount(typed, standing_tokens)
    except ValueError as error:
        raise DshdError(str(error), fix=tr("give a number of tokens, such as 400K, or off"), code="usage") from error
    return typed.strip().upper()


def _rate(typed: str) -> float:
    with suppress(ValueError):
        if 1 <= float(typed) <= 100:
            return float(typed)
    message = tr("{typed!r} is no value for {name}", typed=typed, name="rate")
    raise DshdError(message, fix=tr("give the yuan that a dollar costs, such as 7.1, or off"), code="usage")
