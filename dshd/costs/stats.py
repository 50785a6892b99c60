"""The figures behind `dshd stats`. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec.structs import asdict, replace

from dshd.costs.messages import Figures, Group, Report
from dshd.costs.prices import MONEY_DIGITS, cost, price_on
from dshd.costs.tally import COSTS, SAVINGS, Amounts, Key
from dshd.store.settings import LedgerSettings

Row = tuple[Key, Amounts, float | None]


def report(session_id: str | None, tallied: Sequence[tuple[Key, Amounts]], settings: LedgerSettings) -> Report:
    rows: list[Row] = []
    # Earlier releases booked a session's note before its model was known.
    first_models = {key.session_id: key.model for key, _ in reversed(tallied) if key.model}
    for booked, amounts in tallied:
        key = booked if booked.model else booked._replace(model=first_models.get(booked.session_id, ""))
        price = price_on(date.fromisoformat(key.day), key.model, settings)
        rows.append((key, amounts, cost(price, key.peak, amounts.hit, amounts.miss, amounts.output) if price else None))
    return Report(
        **asdict(_figures(rows)),
        session_id=session_id,
        currency=settings.currency,
        unpriced_models=sorted({key.model for key, _, money in rows if money is None}),
        by_session=_grouped([row for row in rows if row[0].kind != "spent"], "session_id"),
        by_tool=_grouped([row for row in rows if row[0].tool], "tool"),
        by_day=sorted(_grouped(rows, "day"), key=lambda group: str(group.day)),
    )


def _figures(rows: list[Row]) -> Figures:
    tokens: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    money: defaultdict[str, float] = defaultdict(float)
    for key, amounts, amount in rows:
        tokens[key.kind] += amounts.tokens
        lines[key.kind] += amounts.lines
        money[key.kind] += amount or 0.0
    accounts = (*SAVINGS, *COSTS)
    router, drops = sum(money[kind] for kind in (*accounts, "carried", "skipped")), money["drop"] + money["cold"]
    amounts_by_name = {kind: money[kind] for kind in (*accounts, "carried", "skipped", "drop", "cold", "spent")}
    amounts_by_name |= {"router": router, "drops": drops, "net": router + drops}
    return Figures(
        accounts={kind: tokens[kind] for kind in accounts},
        net=sum(tokens[kind] for kind in SAVINGS) - sum(tokens[kind] for kind in COSTS),
        counts={kind: lines[kind] for kind in (*accounts, "trim-skip")},
        carried_tokens=tokens["carried"],
        skipped={"requests": lines["skipped"], "tokens": tokens["skipped"]},
        drops={"requests": lines["drop"], "tokens": tokens["drop"], "coldTokens": tokens["cold"]},
        spent={"requests": lines["spent"], "tokens": tokens["spent"]},
        money={name: round(amount, MONEY_DIGITS) for name, amount in amounts_by_name.items()},
    )


def _grouped(rows: list[Row], field: str) -> list[Group]:
    """Groups in which dshd did anything, with the largest gain or loss first."""
    members: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        members[getattr(row[0], field)].append(row)
    groups = [replace(Group(**asdict(_figures(own))), **{field: name}) for name, own in members.items()]
    active = [group for group in groups if any(group.counts.values()) or any(group.drops.values())]
    return sorted(active, key=lambda group: -abs(group.net))
