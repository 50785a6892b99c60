"""The figures behind `dshd stats`. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import date

from dshd.base.codec import Json
from dshd.base.settings import LedgerSettings
from dshd.costs.prices import cost, price_on
from dshd.costs.tally import COSTS, SAVINGS, Amounts, Key

Row = tuple[Key, Amounts, float | None]
MONEY_DIGITS = 8


def report(tallied: Iterable[tuple[Key, Amounts]], settings: LedgerSettings) -> Json:
    rows: list[Row] = []
    for key, amounts in tallied:
        price = price_on(date.fromisoformat(key.day), key.model, settings)
        rows.append((key, amounts, cost(price, key.peak, amounts.hit, amounts.miss, amounts.output) if price else None))
    return {
        **_summary(rows),
        "currency": settings.currency,
        "unpricedModels": sorted({key.model for key, _, money in rows if money is None}),
        "bySession": _grouped([row for row in rows if row[0].kind != "spent"], "sessionId", lambda key: key.session_id),
        "byTool": _grouped([row for row in rows if row[0].tool], "tool", lambda key: key.tool),
        "byDay": sorted(_grouped(rows, "day", lambda key: key.day), key=lambda group: str(group["day"])),
    }


def _summary(rows: list[Row]) -> Json:
    tokens: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    money: defaultdict[str, float] = defaultdict(float)
    for key, amounts, amount in rows:
        tokens[key.kind] += amounts.tokens
        lines[key.kind] += amounts.lines
        money[key.kind] += amount or 0.0
    accounts = (*SAVINGS, *COSTS)
    router, drops = sum(money[kind] for kind in (*accounts, "carried")), money["drop"] + money["cold"]
    amounts_by_name = {kind: money[kind] for kind in (*accounts, "carried", "spent")}
    amounts_by_name |= {"router": router, "drops": drops, "net": router + drops}
    return {
        "accounts": {kind: tokens[kind] for kind in accounts},
        "net": sum(tokens[kind] for kind in SAVINGS) - sum(tokens[kind] for kind in COSTS),
        "counts": {kind: lines[kind] for kind in (*accounts, "trim-skip")},
        "carriedTokens": tokens["carried"],
        "drops": {"requests": lines["drop"], "tokens": tokens["drop"], "coldTokens": tokens["cold"]},
        "spent": {"requests": lines["spent"], "tokens": tokens["spent"]},
        "money": {name: round(amount, MONEY_DIGITS) for name, amount in amounts_by_name.items()},
    }


def _grouped(rows: list[Row], name: str, group_of: Callable[[Key], str]) -> list[Json]:
    """Groups in which dshd did anything, with the largest gain or loss first."""
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[group_of(row[0])].append(row)
    summaries = [{name: group, **_summary(members)} for group, members in groups.items()]
    active = [summary for summary in summaries if any(summary["counts"].values()) or any(summary["drops"].values())]
    return sorted(active, key=lambda summary: -abs(summary["net"]))
