"""Ids, times and tables of figures, without rich: importing that takes half as long as all of `cost`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise

from dshd.base.language import counted, listed, tr
from dshd.base.text import money, money_digits, printable
from dshd.cli.run import table_width
from dshd.platform.terminal import shows_unicode
from dshd.sessions.ids import SHORT_ID_CHARS, bare_id

NARROWEST_NAME = 12
GAP = "  "
NO_PRICE = tr("no price")


def short_ids(ids: Sequence[str]) -> list[str]:
    """Prefixes that are long enough to tell these sessions apart."""
    bare = [bare_id(session_id) or session_id for session_id in ids]
    ordered = sorted(set(bare))
    needed = dict.fromkeys(ordered, SHORT_ID_CHARS)
    for left, right in pairwise(ordered):
        shared = len(os.path.commonprefix([left, right]))
        needed[left], needed[right] = max(needed[left], shared + 1), max(needed[right], shared + 1)
    return [name[: needed[name]] for name in bare]


def local_time(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000, UTC).astimezone():%Y-%m-%d %H:%M}"


def compact(tokens: int) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("K", 10**3)):
        if tokens >= 0.99995 * size:
            return f"{tokens / size:.1f}{unit}"
    return str(tokens)


def ending_in_words(ending: str | None) -> str:
    """One that dshd does not know keeps DSH's word."""
    known = {
        "completed": tr("completed"),
        "error": tr("error"),
        "aborted": tr("aborted"),
        "interrupted": tr("interrupted"),
        "max-tokens": tr("max-tokens"),
    }
    return known.get(ending or "", ending or "")


def calls_of(purpose: str, count: int) -> str:
    """Calls beside a session's own requests."""
    nouns = {
        "title": counted(count, "title call"),
        "compaction": counted(count, "compaction call"),
        "summary": counted(count, "summary call"),
        "attempt": counted(count, "failed attempt"),
        "cut-off": counted(count, "stopped answer"),
        "repeating": counted(count, "repeating answer"),
        "search": counted(count, "web search"),
        "search-api": counted(count, "web search"),
        "search-asked": counted(count, "search fee"),
        "fetch-api": counted(count, "web fetch"),
    }
    return nouns.get(purpose) or counted(count, "other call")


def left_out(
    unpriced: Sequence[str], in_other_currency: float, currency: str, without_usage: Mapping[str, int], mark: str = ""
) -> Iterator[str]:
    """The lines that say what a sum of money lacks."""
    if unpriced:
        models = ", ".join(name or tr("(unknown)") for name in unpriced)
        yield mark + tr("There is no price for {models}, so the money leaves that out.", models=models)
        if in_other_currency:
            amount = money(in_other_currency, "USD" if currency == "CNY" else "CNY")
            yield tr(
                "  {amount} of it has a price in the other currency. To add that in: `{dshd} config rate 7.1`.",
                amount=amount,
            )
        else:
            yield tr("  To set one, add [[ledger.prices]] to config.toml.")
    if calls := listed([calls_of(purpose, count) for purpose, count in without_usage.items()], with_and=True):
        yield tr("Not counted, as no usage was reported for them: {calls}.", calls=calls)


def amounts(costs: Sequence[float | None], currency: str, *, sign: bool = False) -> list[str]:
    """A column, with as many digits as its smallest needs."""
    digits = max((money_digits(cost) for cost in costs if cost), default=2)
    return [NO_PRICE if cost is None else money(cost, currency, sign=sign, digits=digits) for cost in costs]


def print_figures(rows: Sequence[Sequence[str]], *, keeps_end: bool = False) -> None:
    """The first row has the headings. The first column has names, and is cut to fit."""
    rows = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(cells_of, column)) for column in list(zip(*rows, strict=True))[1:]]
    figures = [
        "".join(GAP + " " * (width - cells_of(cell)) + cell for cell, width in zip(row[1:], widths, strict=True))
        for row in rows
    ]
    room = max(NARROWEST_NAME, table_width() - cells_of(figures[0]))
    names = [_fitted(" ".join(printable(row[0]).split()), room, keeps_end) for row in rows]
    width = max(map(cells_of, names))
    lines = [(name + " " * (width - cells_of(name)) + rest).rstrip() for name, rest in zip(names, figures, strict=True)]
    print(lines[0], ("─" if shows_unicode() else "-") * (width + cells_of(figures[0])), *lines[1:], sep="\n")


def cells_of(text: str) -> int:
    if text.replace("¥", "").isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _fitted(name: str, room: int, keeps_end: bool) -> str:
    if cells_of(name) <= room:
        return name
    kept, mark = (name[::-1] if keeps_end else name)[: room - 1], "…" if shows_unicode() else "~"
    while cells_of(kept) >= room:
        kept = kept[:-1]
    return mark + kept[::-1] if keeps_end else kept + mark
