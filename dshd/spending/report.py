"""Group and price what sessions spent, by the days of this process's time zone. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cache

from dshd.base.language import counted, tr
from dshd.costs.prices import MONEY_DIGITS, is_peak, moment_of, price_on
from dshd.index.spending import SLOT_MS, Spending, Spent
from dshd.platform.spelling import workspace_identity
from dshd.sessions.usage import Usage
from dshd.spending.messages import By, CostReport, Money, Row, ShowCost
from dshd.store.settings import LedgerSettings

Rate = tuple[date, bool, str]  # What a price depends on: the day, whether at peak hours, and the model.


def report(found: Sequence[Spending | str], request: ShowCost, settings: LedgerSettings) -> CostReport:
    """`request.session` is an exact id here."""
    sessions = [spending for spending in found if not isinstance(spending, str)]
    by_id = {spending.session_id: spending for spending in sessions}
    since, until, when = request.since or date.min, request.until or date.max, cache(_day_and_peak)
    groups: defaultdict[str, defaultdict[Rate, list[Spent]]] = defaultdict(lambda: defaultdict(list))
    spellings: dict[str, str] = {}
    without_usage: Counter[str] = Counter()
    damaged = 0
    for spending in sessions:
        chain = _chain(spending, by_id)
        if request.session and request.session not in chain:
            continue
        cwd = by_id.get(chain[-1], spending).cwd
        owner = spellings.setdefault(workspace_identity(cwd), cwd or "") if request.by == "project" else chain[-1]
        counts = False
        for spent in spending.spent:
            day, peak = when(spent.slot)
            if since <= day <= until:
                groups[_key(request.by, day, spent.model, owner)][day, peak, spent.model].append(spent)
                counts = True
        if counts and spending.without_usage:
            without_usage.update(spending.without_usage)
        damaged += bool(spending.problem)

    pricer = _Pricer(settings)
    sums = {key: [_sum(rate, spent) for rate, spent in rates.items()] for key, rates in groups.items()}
    rows = [pricer.row(key, parts) for key, parts in sorted(sums.items())]
    for row in rows if request.by == "session" else ():
        if known := by_id.get(row.key):
            row.title, row.cwd = known.title or None, known.cwd
    if request.by not in ("day", "week"):
        rows.sort(key=lambda row: (-(row.cost or 0), -sum(row.usage.values())))
    total = pricer.row("total", [part for parts in sums.values() for part in parts])
    warnings = [tr("not counted: {why}", why=why) for why in found if isinstance(why, str)]
    if damaged:
        warnings.append(tr("{logs} could be read only in part; see `{dshd} sessions`", logs=counted(damaged, "log")))
    return CostReport(request.by, settings.currency, rows, total, dict(+without_usage), warnings)


def costs_by_session(found: Sequence[Spending | str], settings: LedgerSettings) -> dict[str, float | None]:
    """A user's session with its subagents, and each subagent by itself."""
    subagents = [
        spending._replace(parent=None) for spending in found if not isinstance(spending, str) and spending.parent
    ]
    reports = (report(spendings, ShowCost("session"), settings) for spendings in (subagents, found))
    return {row.key: row.cost for by_session in reports for row in by_session.rows}


def _day_and_peak(slot: int) -> tuple[date, bool]:
    moment = moment_of(slot * SLOT_MS)
    return moment.date(), is_peak(moment)


def _chain(spending: Spending, by_id: dict[str, Spending]) -> list[str]:
    """The session, and the parents of a subagent up to the user's own. The last one's log may be gone."""
    chain, parent = [spending.session_id], spending.parent
    while parent and parent not in chain:
        chain.append(parent)
        parent = by_id[parent].parent if parent in by_id else None
    return chain


def _key(by: By, day: date, model: str, owner: str) -> str:
    if by in ("day", "week"):
        return (day if by == "day" else day - timedelta(day.weekday())).isoformat()
    return model if by == "model" else owner


def _sum(rate: Rate, spent: list[Spent]) -> tuple[Rate, int, Usage]:
    return rate, sum([part.requests for part in spent]), Usage.total([part.usage for part in spent])


class _Pricer:
    def __init__(self, settings: LedgerSettings) -> None:
        self._price_on = cache(lambda day, model: price_on(day, model, settings))

    def row(self, key: str, parts: Iterable[tuple[Rate, int, Usage]]) -> Row:
        hit = miss = output = peak_added = 0.0
        requests, total, unpriced, is_priced = 0, Usage(), set(), False
        for (day, peak, model), count, usage in parts:
            requests, total = requests + count, total.plus(usage)
            if (price := self._price_on(day, model)) is None:
                unpriced.add(model)
                continue
            share, is_priced, before = (1.0 if peak else price.off_peak) / 1e6, True, hit + miss + output
            hit += share * usage.cache_read * price.cache_hit
            miss += share * usage.missed * price.cache_miss
            output += share * usage.output * price.output
            if peak:
                peak_added += (hit + miss + output - before) * (1 - price.off_peak)
        hit_rate = round(total.cache_read / total.prompt, 4) if total.prompt else None
        row = Row(key, requests, total.to_json(), hit_rate, None, None, None, sorted(unpriced))
        if is_priced or not unpriced:
            row.cost, row.peak_added = round(hit + miss + output, MONEY_DIGITS), round(peak_added, MONEY_DIGITS)
            row.split = Money(*(round(amount, MONEY_DIGITS) for amount in (hit, miss, output)))
        return row
