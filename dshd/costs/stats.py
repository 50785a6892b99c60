"""The figures behind `dshd stats`. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import asdict, replace

from dshd.base.money import MONEY_DIGITS
from dshd.costs.bill import Bill
from dshd.costs.messages import Figures, Group, Report, Row, ShowCost
from dshd.costs.prices import Pricer
from dshd.costs.report import report, total_of
from dshd.costs.tally import COSTS, SAVINGS, Amounts, Key
from dshd.sessions.ids import bare_id
from dshd.sessions.usage import Model, Usage

Priced = tuple[Key, Amounts, float | None]
ACCOUNTS = (*SAVINGS, *COSTS)
APART = ("asked-again", "warm-compaction")  # These change no count of tokens sent.


def stats(session_id: str | None, tallied: Sequence[tuple[Key, Amounts]], bill: Bill, pricer: Pricer) -> Report:
    """With a session, of that one and its subagents."""
    families = bill.families()
    payers = families[session_id] if session_id else list(bill.payers.values())
    if session_id:
        family = {bare_id(session_id), *(bare_id(payer.session_id) for payer in payers)}
        tallied = [row for row in tallied if bare_id(row[0].session_id) in family]
    rows, followed = _priced(tallied, pricer), {key.session_id for key, _ in tallied}
    by_day = report(bill, ShowCost("day", session=session_id), pricer)
    figures = _figures(rows, by_day.total)
    figures.money["followed"] = (
        total_of((one for one in payers if one.session_id in followed), None, pricer).cost or 0.0
    )
    figures.money["subagents"] = by_day.total.subagents

    def owner_of(key: Key) -> str:
        return session_id or bill.line_of(key.session_id)[-1]

    owners = {owner_of(key) for key, _, _ in rows}
    by_session = {owner: total_of(families[owner], owner, pricer) for owner in owners}
    days = _grouped(rows, "day", lambda key: key.day, {row.key: row for row in by_day.rows})
    unpriced = {Model(key.provider, key.model).label for key, _, money in rows if money is None}
    return Report(
        **asdict(figures),
        session_id=session_id,
        currency=pricer.currency,
        unpriced_models=sorted(unpriced.union(by_day.total.unpriced_models)),
        by_session=_grouped(rows, "session_id", owner_of, by_session),
        by_tool=_grouped([row for row in rows if row[0].tool], "tool", lambda key: key.tool, {}),
        by_day=sorted(days, key=lambda group: str(group.day)),
    )


def net_tokens(tallied: Sequence[tuple[Key, Amounts]]) -> int:
    saved = sum(amounts.tokens for key, amounts in tallied if key.kind in SAVINGS)
    return saved - sum(amounts.tokens for key, amounts in tallied if key.kind in COSTS)


def _priced(tallied: Sequence[tuple[Key, Amounts]], pricer: Pricer) -> list[Priced]:
    """What was spent is the bill's to say."""
    # Earlier releases booked a session's note before its model was known.
    first_models = {key.session_id: key.model for key, _ in reversed(tallied) if key.model}
    rows: list[Priced] = []
    for booked, amounts in tallied:
        if booked.kind != "spent" and any(amounts[1:]):
            key = booked if booked.model else booked._replace(model=first_models.get(booked.session_id, ""))
            rates = pricer.rates(Model(key.provider, key.model), key.time_ms)
            rows.append(
                (key, amounts, rates.cost(Usage(0, amounts.hit, amounts.miss, amounts.output)) if rates else None)
            )
    return rows


def _figures(rows: list[Priced], spent: Row | None) -> Figures:
    tokens: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    money: defaultdict[str, float] = defaultdict(float)
    for key, amounts, amount in rows:
        tokens[key.kind] += amounts.tokens
        lines[key.kind] += amounts.lines
        money[key.kind] += amount or 0.0
    router, drops = sum(money[kind] for kind in (*ACCOUNTS, "carried", "skipped")), money["drop"] + money["cold"]
    by_name = {kind: money[kind] for kind in (*ACCOUNTS, "carried", "skipped", "drop", "cold", *APART)}
    net = router + drops + money["warm-compaction"]
    by_name |= {"router": router, "drops": drops, "net": net, "spent": (spent and spent.cost) or 0.0}
    return Figures(
        accounts={kind: tokens[kind] for kind in ACCOUNTS},
        net=net_tokens([row[:2] for row in rows]),
        counts={kind: lines[kind] for kind in (*ACCOUNTS, *APART)},
        carried_tokens=tokens["carried"],
        skipped={"requests": lines["skipped"], "tokens": tokens["skipped"]},
        drops={"requests": lines["drop"], "tokens": tokens["drop"], "coldTokens": tokens["cold"]},
        spent={"requests": spent.requests if spent else 0, "tokens": sum(spent.usage.values()) if spent else 0},
        money={name: round(amount, MONEY_DIGITS) for name, amount in by_name.items()},
    )


def _grouped(rows: list[Priced], field: str, name_of: Callable[[Key], str], spent: Mapping[str, Row]) -> list[Group]:
    """Groups in which dshd did anything, with the largest gain or loss first."""
    members: defaultdict[str, list[Priced]] = defaultdict(list)
    for row in rows:
        members[name_of(row[0])].append(row)
    groups = [
        replace(Group(**asdict(_figures(own, spent.get(name)))), **{field: name}) for name, own in members.items()
    ]
    active = [group for group in groups if any(group.counts.values()) or any(group.drops.values())]
    return sorted(active, key=lambda group: -abs(group.net))
