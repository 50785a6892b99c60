"""Small things to do with text from users and logs."""

import re

# C0 and C1 controls but for tab and newline, line separators, bidirectional overrides, lone surrogates.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, from the start."""
    if len(text) <= limit:
        return " ".join(text.split())
    window = limit * 4  # Enough for most spacing, without splitting a megabyte.
    line = " ".join(text.lstrip()[:window].split())
    return line if len(line) <= limit and len(text.strip()) <= window else line[: limit - 1].rstrip() + "…"


def printable(text: str) -> str:
    """Spell out what a terminal would obey instead of showing."""
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def plural(count: int, noun: str) -> str:
    """`3 matches in dist/`: the ending goes before an `in`."""
    head, preposition, place = noun.partition(" in ")
    ending = "" if count == 1 else "es" if head.endswith("ch") else "s"
    return f"{count:,} {head}{ending}{preposition}{place}"


def signed(tokens: int) -> str:
    """An estimated gain or loss."""
    return f"~{tokens:+,}" if tokens else "0"


def money_digits(amount: float) -> int:
    return 2 if abs(amount) >= 0.1 else 4 if abs(amount) >= 0.0001 else 6


def money(amount: float, currency: str, *, sign: bool = False, digits: int | None = None) -> str:
    size = f"{'$' if currency == 'USD' else '¥'}{abs(amount):,.{digits or money_digits(amount)}f}"
    return "0" if not amount else f"~{'-' if amount < 0 else '+' if sign else ''}{size}"
