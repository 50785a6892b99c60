"""Limits that the user's ordinary work would stay well within. No I/O."""

import math
from collections import defaultdict

from dshd.base.clock import DAY_MS, HOUR_MS
from dshd.costs.bill import Bill
from dshd.costs.prices import Pricer
from dshd.guard.messages import Amount

DAYS_LOOKED_AT = 30
ORDINARY_SHARE = 0.9  # An accident in the past is not to raise the limit.
HEADROOM = 2
LEAST = {"USD": {"session": 1, "hour": 1, "day": 2}, "CNY": {"session": 5, "hour": 5, "day": 10}}
WITHOUT_HISTORY = 2  # Times the least.


def suggested_limits(bill: Bill, pricer: Pricer, time_ms: int) -> dict[str, Amount]:
    spans: defaultdict[str, defaultdict[object, float]] = defaultdict(lambda: defaultdict(float))
    for payer in bill.payers.values():
        root = bill.line_of(payer.session_id)[-1]
        for spent in payer.spent:
            if spent.time_ms > time_ms - DAYS_LOOKED_AT * DAY_MS and (cost := pricer.cost_of(spent)):
                keys = {"session": root, "hour": spent.time_ms // HOUR_MS, "day": pricer.period_of(spent.slot).day}
                for kind, key in keys.items():
                    spans[kind][key] += cost
    suggested = {}
    for kind, least in LEAST[pricer.currency].items():
        costs = sorted(spans[kind].values())
        ordinary = costs[math.ceil(len(costs) * ORDINARY_SHARE) - 1] * HEADROOM if costs else least * WITHOUT_HISTORY
        suggested[kind] = Amount(_round_up(max(least, ordinary)), pricer.currency)
    return suggested


def _round_up(amount: float) -> float:
    """To 1, 2 or 5 with zeros behind."""
    power = 10 ** math.floor(math.log10(amount))
    return float(next(step * power for step in (1, 2, 5, 10) if step * power >= amount))
