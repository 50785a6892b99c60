"""`explain` and `standing`."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from dshd.base.paths import Home
from dshd.costs.bill import Bill, Payer
from dshd.costs.lifetimes import Lifetimes
from dshd.costs.messages import ShowCost
from dshd.costs.operations import Bills
from dshd.costs.prices import Pricer
from dshd.costs.report import report, total_of
from dshd.costs.standing import Standing
from dshd.explain.advice import NextRequest, advise
from dshd.explain.messages import (
    BilledCall,
    Explain,
    Explanation,
    LoopCost,
    ShowStanding,
    StandingText,
    Subagent,
    TurnCost,
)
from dshd.explain.outlook import compacts_at, outlook
from dshd.explain.reasons import add_reasons
from dshd.explain.texts import text_of_part
from dshd.explain.trace import Trace
from dshd.explain.tracer import Tracer
from dshd.guard.loops import LoopWatch
from dshd.health.heartbeats import CompactionSettings, read_heartbeats
from dshd.index.spending import NO_REQUESTS
from dshd.scalpel.messages import Context, Outlook
from dshd.scalpel.plan import make_plan
from dshd.scalpel.planner import Planner
from dshd.sessions.apart import worked_out
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.usage import Usage
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


@dataclass(frozen=True)
class Explainer:
    home: Home
    sessions: LiveSessions
    settings: LastGood[Settings]
    bills: Bills
    lifetimes: Lifetimes
    tracer: Tracer
    planner: Planner

    async def explain(self, request: Explain) -> Explanation:
        catalog, pricer = self.sessions.catalog, self.bills.pricer()
        entry = await catalog.resolve(request.session)
        async with self.tracer.kept_trace(entry) as trace:
            session, rule = trace.session, self.planner.rules_for(trace.session).rule
            bill = await self.bills.of_families([entry], await catalog.newest_first())
            warnings, name = self.planner.warnings_about(session), await catalog.name_to_type(session.id)
            explanation = await worked_out(session, partial(_sum_up, trace, bill, pricer, warnings))
            plan = await worked_out(session, partial(make_plan, session, rule))
            tokens = plan.sent_tokens(session)
            explanation.outlook, rates = (
                await self.outlook(session, tokens),
                self.bills.rates_now(session.model, tokens),
            )
            next_request = NextRequest(session, rule, plan, rates)
            keep_requests = self.settings.current().sweep.keep_requests
            explanation.advice = await worked_out(
                session, partial(advise, explanation, next_request, keep_requests, name)
            )
        return explanation

    async def outlook(self, session: Session, tokens: int) -> Outlook:
        await self.lifetimes.keep_fresh()
        reported = (beat.report.compaction or CompactionSettings() for beat in read_heartbeats(self.home))
        threshold = compacts_at(session, next(reported, CompactionSettings()))
        return outlook(
            tokens, threshold, self.lifetimes.silence_of(session), self.bills.rates_now(session.model, tokens)
        )

    async def add_to(self, context: Context) -> None:
        session, pricer = await self.sessions.named(context.session_id), self.bills.pricer()
        context.standing, context.currency = session.reader(Standing).rows(session, pricer), pricer.currency
        context.outlook = await self.outlook(session, context.sent_tokens)

    async def standing(self, request: ShowStanding) -> StandingText:
        session, pricer = await self.sessions.named(request.session), self.bills.pricer()
        rows = session.reader(Standing).rows(session, pricer)
        text = None if request.name is None else await asyncio.to_thread(text_of_part, session, rows, request)
        return StandingText(session.id, pricer.currency, rows, text)


def _sum_up(trace: Trace, bill: Bill, pricer: Pricer, warnings: list[str]) -> Explanation:
    add_reasons(trace.priced)
    calls, session = [*trace.requests, *trace.other_calls], trace.session
    by_turn: defaultdict[int, list[BilledCall]] = defaultdict(list)
    for call in calls:
        by_turn[call.turn].append(call)
    turns = [
        TurnCost(
            number, turn.prompt, len(own), sum(_usage(own)), _cost(own), trace.model_ms[number], trace.tools_ms[number]
        )
        for number, own in by_turn.items()
        if (turn := session.turns.get(number))
    ]
    spent, family = report(bill, ShowCost(session=session.id), pricer), bill.families()[session.id]
    subagents = [_subagent(payer, pricer) for payer in family if payer.session_id != session.id]
    return Explanation(
        session_id=session.id,
        title=session.title or None,
        warnings=warnings,
        currency=pricer.currency,
        usage=spent.total.usage,
        cost=spent.total.cost if spent.rows else None,
        peak_added=spent.total.peak_added or 0.0,
        unpriced_models=spent.total.unpriced_models,
        in_other_currency=spent.total.in_other_currency,
        subagents_cost=spent.total.subagents,
        subagents=sorted(subagents, key=lambda row: (-(row.cost or 0), -row.tokens)),
        without_usage=spent.without_usage,
        requests=list(trace.requests),
        other_calls=[*trace.other_calls, *_not_traced(bill.payers.get(session.id, Payer("")), pricer)],
        turns=sorted(turns, key=lambda row: (-(row.cost or 0), -row.tokens)),
        tools=sorted(trace.tools.values(), key=lambda row: (-(row.cost or 0), -row.tokens)),
        loops=list(_loops(trace)),
        standing=session.reader(Standing).rows(session, pricer),
    )


def _usage(calls: Sequence[BilledCall]) -> Usage:
    return Usage.total(Usage.parse(call.usage) for call in calls if call.usage)


def _cost(calls: Sequence[BilledCall]) -> float | None:
    costs = [call.cost for call in calls if call.cost is not None]
    return sum(costs) if costs else None


def _loops(trace: Trace) -> Iterator[LoopCost]:
    for loop in trace.session.reader(LoopWatch).worth_naming:
        requests = [request for request in trace.requests if loop.first_round_seq < request.seq < loop.last.seq]
        if requests:
            yield LoopCost(loop.first.turn, loop.calls, loop.times, len(requests), _cost(requests))


def _subagent(payer: Payer, pricer: Pricer) -> Subagent:
    total = total_of([payer], None, pricer)
    return Subagent(payer.session_id, payer.title or None, total.requests, sum(total.usage.values()), total.cost)


def _not_traced(payer: Payer, pricer: Pricer) -> Iterator[BilledCall]:
    """What the shim saw, and the fees for searches."""
    for spent in [*payer.unlogged, *filter(pricer.fees_of, payer.logged)]:
        usage = None if spent.purpose in NO_REQUESTS else spent.usage.to_json()
        cost = pricer.cost_of(spent)
        yield BilledCall(-1, 0, spent.time_ms, spent.purpose, spent.model.label, usage, cost, spent.requests)
