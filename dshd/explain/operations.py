"""`explain`: read the session's log afresh, as no session in memory keeps its requests."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakSet

from dshd.costs.ledger import last_sent_before
from dshd.costs.prices import is_peak, moment_of, price_at, price_on
from dshd.explain.advice import advise
from dshd.explain.messages import BilledCall, Explain, Explanation, TurnCost
from dshd.explain.trace import Trace, traced_events
from dshd.router.fold.cache import ToolCache
from dshd.router.memory import ToolMemory
from dshd.scalpel.planner import Planner
from dshd.scalpel.saved import SavedPlans
from dshd.sessions.catalog import Catalog
from dshd.sessions.cursor import Cursor
from dshd.sessions.family import Families
from dshd.sessions.header import Header
from dshd.sessions.session import Session
from dshd.sessions.tail import Tail
from dshd.sessions.usage import Usage
from dshd.store.lastgood import LastGood
from dshd.store.originals import Originals
from dshd.store.settings import LedgerSettings, Settings


@dataclass(frozen=True)
class Explainer:
    catalog: Catalog
    families: Families
    settings: LastGood[Settings]
    originals: Originals
    plans: SavedPlans
    planner: Planner

    async def explain(self, request: Explain) -> Explanation:
        catalog, settings = self.catalog, self.settings.current()
        entry = await catalog.resolve(request.session)
        ancestors = await self.families.ancestors(entry) if catalog.header(entry).is_fork else []

        def start(header: Header, cursor: Cursor) -> Trace:
            memory = ToolMemory(self.originals.receipt, ToolCache(WeakSet()))
            return Trace(
                Session(header, cursor, ancestors, [memory]),
                last_sent_before(self.plans, header, ancestors),
                self.plans.applied(header.id),
                lambda time_ms, model: price_at(moment_of(time_ms), model, settings.ledger),
            )

        trace = await Tail(entry.path, start, parse=traced_events).catch_up()
        session = trace.session
        explanation = _sum_up(trace, self.planner.warnings_about(session), settings.ledger)
        rule, keep_requests = self.planner.rules_for(session).rule, settings.sweep.keep_requests
        explanation.advice = advise(explanation, session, rule, keep_requests, await catalog.name_to_type(session.id))
        return explanation


def _sum_up(trace: Trace, warnings: list[str], settings: LedgerSettings) -> Explanation:
    calls, session = [*trace.requests, *trace.other_calls], trace.session
    by_turn: defaultdict[int, list[BilledCall]] = defaultdict(list)
    for call in calls:
        by_turn[call.turn].append(call)
    turns = [
        TurnCost(number, turn.prompt, len(own), sum(_usage(own)), _cost(own))
        for number, own in by_turn.items()
        if (turn := session.turns.get(number))
    ]
    return Explanation(
        session_id=session.id,
        title=session.title or None,
        warnings=warnings,
        currency=settings.currency,
        usage=_usage(calls).to_json(),
        cost=_cost(calls),
        peak_added=sum(_peak_added(call, settings) for call in calls),
        unpriced_models=sorted({call.model for call in calls if call.usage and call.cost is None}),
        requests=trace.requests,
        other_calls=trace.other_calls,
        turns=sorted(turns, key=lambda row: (-(row.cost or 0), -row.tokens)),
        tools=sorted(trace.tools.values(), key=lambda row: (-(row.cost or 0), -row.tokens)),
        advice=[],
    )


def _usage(calls: Sequence[BilledCall]) -> Usage:
    return Usage.total(Usage.parse(call.usage) for call in calls if call.usage)


def _cost(calls: Sequence[BilledCall]) -> float | None:
    costs = [call.cost for call in calls if call.cost is not None]
    return sum(costs) if costs else None


def _peak_added(call: BilledCall, settings: LedgerSettings) -> float:
    moment = moment_of(call.time)
    price = price_on(moment.date(), call.model, settings)
    return call.cost * (1 - price.off_peak) if call.cost and price and is_peak(moment) else 0.0
