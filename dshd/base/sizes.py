"""A number of tokens as people type it."""

import re
import unicodedata

from dshd.base.language import tr

UNITS = {"": 1, "k": 1000, "w": 10_000, "万": 10_000, "m": 1_000_000}
AMOUNT = re.compile(r"(?P<number>\d[\d.,_ ']{0,20}?) ?(?P<unit>[kwm万]?)(?: ?tokens?)?")
GROUPED = re.compile(r"\d{1,3}(?:[,_ ']\d{3})+")
DECIMAL = re.compile(r"\d+\.\d+")
SMALLEST_CONTEXT = 1000  # No request of DSH's is smaller.


def token_amount(text: str) -> int:
    """`200K`, `1.5m`, `20万` or `150,000`. Raises ValueError, with the likely meaning where there is one."""
    found = AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).strip().lower())
    number, unit = (found["number"], found["unit"]) if found else ("", "")
    if number.isdecimal() or GROUPED.fullmatch(number):
        tokens = int(re.sub(r"\D", "", number)) * UNITS[unit]
    elif unit and DECIMAL.fullmatch(number):
        tokens = round(float(number) * UNITS[unit])
    elif likely := _likely_meaning(number, unit):
        raise ValueError(tr("{text!r} could be read in two ways; did you mean {likely}?", text=text, likely=likely))
    else:
        tokens = 0
    if not tokens:
        raise ValueError(tr("{text!r} is not a number of tokens; try 200K, 1M or 150000", text=text))
    return tokens


def _likely_meaning(number: str, unit: str) -> str:
    """A point may part thousands, and a comma may begin a fraction."""
    if re.fullmatch(r"\d{1,3}(?:\.\d{3})+", number) and not unit:
        return in_short(int(number.replace(".", "")))
    fraction = number.replace(",", ".")
    if DECIMAL.fullmatch(fraction):
        return fraction + (unit.upper() or ("M" if float(fraction) < 10 else "K"))
    return ""


def in_short(tokens: int) -> str:
    for unit in ("m", "k"):
        if tokens % UNITS[unit] == 0:
            return f"{tokens // UNITS[unit]}{unit.upper()}"
    return str(tokens)


def ceiling_amount(text: str, standing_tokens: int = 0) -> int:
    """As `token_amount`. No sweep could bring a context below what every request holds."""
    tokens, least = token_amount(text), max(standing_tokens, SMALLEST_CONTEXT)
    if tokens < least:
        guess = in_short(tokens * 1000 if tokens < 1000 else tokens * 10)
        holds = (
            tr("~{standing_tokens:,} tokens", standing_tokens=standing_tokens)
            if standing_tokens
            else tr("thousands of tokens")
        )
        raise ValueError(
            tr(
                "{text!r} is below the {holds} of instructions and tools in every request; did you mean {guess}?",
                text=text,
                holds=holds,
                guess=guess,
            )
        )
    return tokens
