"""Money as a user types it, and as a limit or a hold is shown. No I/O."""

import re
import time
import unicodedata

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.money import Currency
from dshd.guard.messages import Amount

CURRENCIES: dict[str, Currency] = {
    **dict.fromkeys(("$", "us$", "usd", "dollar", "dollars", "美元", "美金"), "USD"),
    **dict.fromkeys(("¥", "cny", "rmb", "yuan", "元", "块", "块钱"), "CNY"),
}
LIMIT_NAMES = {
    "session": tr("the limit for a session"),
    "hour": tr("the limit for an hour"),
    "day": tr("the limit for a day"),
}
TYPED = re.compile(r"(\D*?) ?(\d{1,3}(?:,\d{3}){1,2}(?:\.\d{1,8})?|\d{1,9}(?:\.\d{0,8})?|\.\d{1,8}) ?(\D*)")


def amount_in(typed: str, currency: Currency) -> Amount:
    """`currency` holds unless the text names one."""
    found = TYPED.fullmatch(unicodedata.normalize("NFKC", typed).strip().lower().replace("。", "."))
    words = [word for word in (found[1], found[3]) if word] if found else []
    named = {CURRENCIES[word] for word in words if word in CURRENCIES}
    if found and set(words) <= CURRENCIES.keys() and len(named) < 2 and not found[2].startswith("0,"):
        number = float(found[2].replace(",", ""))
        if number > 0:
            return Amount(number, named.pop() if named else currency)
    # In most shells, `$3` without quotes is a variable, and so arrives empty.
    fix = tr("give a number above 0, such as 20, 0.5, ¥20 or 3USD; a $ needs 'single quotes'")
    raise DshdError(tr("{typed!r} is not an amount of money", typed=typed), fix=fix, code="usage")


def in_words(amount: float, currency: Currency) -> str:
    """Exactly, as it is no estimate."""
    digits = f"{amount:,.8f}".rstrip("0")
    whole, _, cents = digits.partition(".")
    return ("$" if currency == "USD" else "¥") + (f"{whole}.{cents:0<2}" if cents else whole)


def clock_time(time_ms: int) -> str:
    return time.strftime("%H:%M", time.localtime(time_ms // 1000))
