"""Group and price what sessions spent, by the days of this process's time zone. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from dshd.base.clock import now_ms
from dshd.base.money import MONEY_DIGITS
from dshd.costs.bill import Bill, Payer
from dshd.costs.hours import local_day
from dshd.costs.lists import deepseek_lists, other_providers
from dshd.costs.messages import By, CostReport, Money, Row, ShowCost
from dshd.costs.prices import Period, Pricer
from dshd.index.spending import NO_REQUESTS, WITHOUT_USAGE, Spent
from dshd.platform.spelling import workspace_identity
from dshd.sessions.usage import Model, Usage


def report(bill: Bill, request: ShowCost, pricer: Pricer) -> CostReport:
    """`request.session` is an exact id here."""
    since, until = request.since or date.min, request.until or date.max
    groups: defaultdict[str, Sum] = defaultdict(lambda: Sum(pricer))
    spellings: dict[str, str] = {}
    without_usage: Counter[str] = Counter()
    for payer in bill.families()[request.session] if request.session else bill.payers.values():
        owner = request.session or bill.line_of(payer.session_id)[-1]
        is_subagents = payer.session_id != owner
        if request.by == "project":
            cwd = bill.payers.get(owner, payer).cwd
            owner = spellings.setdefault(workspace_identity(cwd), cwd or "")
        asked = []
        for spent in payer.spent:
            period = pricer.period_of(spent.slot)
            if not since <= period.day <= until:
                continue
            if spent.purpose != "main":
                asked.append(spent)
            if spent.purpose not in NO_REQUESTS or pricer.fees_of(spent):
                groups[_key(request.by, period.day, spent, owner)].add(spent, period, is_subagents=is_subagents)
        if asked:
            without_usage += _without_usage(asked)

    rows = [group.row(key) for key, group in sorted(groups.items())]
    for row in rows if request.by == "session" else ():
        payer = bill.payers.get(row.key) or Payer(row.key)
        row.title, row.cwd, row.is_deleted = payer.title or None, payer.cwd, payer.is_deleted and bool(row.key)
        row.last_day = pricer.period_of(groups[row.key].last_slot).day
    if request.by not in ("day", "week"):
        rows.sort(key=lambda row: (-(row.cost or 0), -sum(row.usage.values())))
    dates = _list_dates({model for group in groups.values() for model in group.models})
    total, today = _total(rows), local_day(now_ms())
    return CostReport(request.by, pricer.currency, rows, total, dict(without_usage), list(bill.warnings), dates, today)


def total_of(payers: Iterable[Payer], owner: str | None, pricer: Pricer) -> Row:
    """All but `owner` count as its subagents."""
    total = Sum(pricer)
    for payer in payers:
        for spent in payer.spent:
            total.add(spent, pricer.period_of(spent.slot), is_subagents=owner not in (None, payer.session_id))
    return total.row("total")


def _key(by: By, day: date, spent: Spent, owner: str) -> str:
    if by in ("day", "week"):
        return (day if by == "day" else day - timedelta(day.weekday())).isoformat()
    return spent.model.label if by == "model" else owner


def _without_usage(side_calls: list[Spent]) -> Counter[str]:
    """The calls that were made, less those whose usage is known, by purpose."""
    calls: Counter[str] = Counter()
    for spent in side_calls:
        if spent.purpose in WITHOUT_USAGE:
            calls[WITHOUT_USAGE[spent.purpose]] += spent.requests
        else:
            calls[spent.purpose] -= spent.requests
    return +calls


def _list_dates(models: set[Model]) -> dict[str, date]:
    dates = {"deepseek": deepseek_lists()[-1].since.date()}
    if not all(model.is_deepseeks for model in models):
        dates["others"] = other_providers().date
    return dates


def _total(rows: list[Row]) -> Row:
    def added(amounts: Iterable[float | None]) -> float:
        return round(sum(amount or 0.0 for amount in amounts), MONEY_DIGITS)

    usage = Usage.total(Usage.parse(row.usage) for row in rows)
    unpriced = sorted({model for row in rows for model in row.unpriced_models})
    total = Row("total", sum(row.requests for row in rows), usage.to_json(), _hit_rate(usage), unpriced)
    total.in_other_currency = added(row.in_other_currency for row in rows)
    if not rows or any(row.split for row in rows):
        total.cost, total.peak_added = added(row.cost for row in rows), added(row.peak_added for row in rows)
        total.subagents = added(row.subagents for row in rows)
        splits = [row.split for row in rows if row.split]
        total.split = Money(*(added(getattr(split, name) for split in splits) for name in Money.__struct_fields__))
    return total


def _hit_rate(usage: Usage) -> float | None:
    return round(usage.cache_read / usage.prompt, 4) if usage.prompt else None


class Sum:
    def __init__(self, pricer: Pricer) -> None:
        self.models: set[Model] = set()
        self.last_slot = 0
        self._pricer = pricer
        self._requests = 0
        self._usages: list[Usage] = []
        self._unpriced: set[str] = set()
        self._is_priced = False
        self._hit = self._miss = self._output = self._fees = self._peak = self._subagents = self._other = 0.0

    def add(self, spent: Spent, period: Period, *, is_subagents: bool) -> None:
        cost = self._add_fees(spent) if spent.purpose in NO_REQUESTS else self._add_requests(spent, period)
        self.last_slot = max(self.last_slot, spent.slot)
        if is_subagents:
            self._subagents += cost

    def _add_fees(self, spent: Spent) -> float:
        fees = self._pricer.fees_of(spent)
        self._fees += fees
        self._is_priced |= fees > 0
        return fees

    def _add_requests(self, spent: Spent, period: Period) -> float:
        usage, rates = spent.usage, self._pricer.quote(spent.model, period, spent.step)
        self._requests += spent.requests
        self._usages.append(usage)
        self.models.add(spent.model)
        if rates is None or rates.currency != self._pricer.currency:
            self._unpriced.add(spent.model.label)
            self._other += rates.cost(usage) if rates else 0.0
            return 0.0
        cost, hit, output = rates.cost(usage), usage.cache_read * rates.hit, usage.output * rates.output
        self._hit += hit
        self._miss += cost - hit - output
        self._output += output
        self._peak += cost * rates.peak_share
        self._is_priced = True
        return cost

    def row(self, key: str) -> Row:
        usage = Usage.total(self._usages)
        row = Row(key, self._requests, usage.to_json(), _hit_rate(usage), sorted(self._unpriced))
        row.in_other_currency = round(self._other, MONEY_DIGITS)
        if self._is_priced or not self._unpriced:
            parts = self._hit, self._miss, self._output, self._fees
            row.cost, row.split = round(sum(parts), MONEY_DIGITS), Money(*(round(part, MONEY_DIGITS) for part in parts))
            row.peak_added, row.subagents = round(self._peak, MONEY_DIGITS), round(self._subagents, MONEY_DIGITS)
        return row
