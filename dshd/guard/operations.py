"""The guard's hooks and views. None changes a limit: only the command does, through `editing.py`."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.money import Currency
from dshd.base.tokens import estimate
from dshd.costs.hours import is_peak, peak_ends
from dshd.costs.operations import Bills
from dshd.guard import wording
from dshd.guard.loops import Loop, LoopWatch
from dshd.guard.messages import (
    CheckText,
    Lift,
    LimitKind,
    Limits,
    MayGo,
    PreviewAllow,
    Repetition,
    ShowLimits,
    Verdict,
)
from dshd.guard.meter import Meter
from dshd.guard.repetition import only_repeats
from dshd.guard.state import GuardState
from dshd.guard.suggestions import suggested_limits
from dshd.guard.verdicts import Balance, may_stop_soon, must_stop
from dshd.scalpel.planner import Planner
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.usage import DEEPSEEK, Model, Usage
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings

DEFAULT_MODEL = Model(DEEPSEEK, "deepseek-flash")  # DSH's, for a session that has made no request yet.
HELD_PURPOSES = ("", "compaction")  # A title costs next to nothing, and a summary is asked for on the spot.


@dataclass(frozen=True)
class Guard:
    sessions: LiveSessions
    settings: LastGood[Settings]
    state: LastGood[GuardState]
    meter: Meter
    bills: Bills
    planner: Planner

    def may_loop(self, session: Session) -> bool:
        """Then the shim has to ask before each request. It sees by itself whether a limit or a hold is set."""
        return may_stop_soon(session.reader(LoopWatch).current, self.settings.current().guard.repeated_calls)

    async def may_go(self, request: MayGo) -> Verdict:
        session, state = await self.sessions.in_use(request.session_id), self.state.current()
        loop = None if request.purpose else self._loop_to_stop(session, state)
        if not (state.limits or state.later or loop):
            return Verdict()
        balance = await self._balance(session.id, session.cursor.path)
        model, root_id, catalog = Model(request.provider, request.model), balance.root_id, self.sessions.catalog
        if reached := [reading for reading in balance.readings() if reading.is_reached]:
            return wording.at_limit(reached[0], balance, await catalog.name_to_type(root_id))
        if loop:
            most_times = self.settings.current().guard.repeated_calls
            return wording.in_loop(loop, session.id, root_id, most_times, await catalog.name_to_type(root_id))
        until_ms = balance.held_until if request.purpose in HELD_PURPOSES else None
        if until_ms and self.bills.pricer().has_peak_prices(model, balance.time_ms):
            return wording.on_hold(until_ms, root_id)
        pricers = [balance.pricer_of(currency) for currency in {limit.currency for limit in state.limits.values()}]
        is_priced = all(pricer.rates(model, balance.time_ms) for pricer in pricers)
        return Verdict(unpriced_model=None if is_priced else model.label)

    async def check_text(self, request: CheckText) -> Repetition:
        if not (self.settings.current().guard.repeated_text and only_repeats(request.text, request.kind)):
            return Repetition()
        session = await self.sessions.in_use(request.session_id)
        prompt, last = self.planner.plan_of(session).sent_tokens(session), session.billing.latest
        hits = min(prompt, last.usage.prompt) if last and session.has_had_hits else 0
        output = round(estimate(request.text) * request.chars / len(request.text))
        return Repetition(True, Usage(prompt - hits, hits, 0, output).to_json(), wording.on_repetition(request.kind))

    async def limits(self, request: ShowLimits) -> Limits:
        session = await self.sessions.named(request.session) if request.session else None
        balance = await self._balance(session.id if session else "", session.cursor.path if session else None)
        state, time_ms, pricer = balance.state, balance.time_ms, self.bills.pricer()
        kinds = [kind for kind in get_args(LimitKind) if session or kind != "session"]
        currencies = {kind: limit.currency for kind, limit in state.limits.items()}
        own, subagents, _ = balance.split("session", pricer.currency) if session else (0.0, 0.0, 0.0)
        has_peak_prices = pricer.has_peak_prices(
            session.model if session and session.model.name else DEFAULT_MODEL, time_ms
        )
        bill = await self.bills.whole(await self.sessions.catalog.newest_first()) if request.suggest else None
        error = self.state.error
        return Limits(
            limits={kind: state.limits.get(kind) for kind in get_args(LimitKind)},
            spent={kind: balance.spent(kind, currencies.get(kind, pricer.currency)) for kind in kinds},
            readings=[reading for reading in balance.readings() if reading.kind in kinds],
            currency=pricer.currency,
            today=balance.spent("day", pricer.currency),
            session_cost=own + subagents,
            subagents_cost=subagents,
            session_id=balance.root_id or None,
            unpriced_models=_unpriced(
                balance, "session" if session else "day", {*currencies.values()} or {pricer.currency}
            ),
            is_peak=has_peak_prices and is_peak(time_ms),
            has_peak_prices=has_peak_prices,
            off_peak_at=peak_ends(time_ms),
            held_until=balance.held_until,
            should_offer=not (state.was_offered or state.limits),
            suggested=suggested_limits(bill, pricer, time_ms) if bill else {},
            warnings=[tr("the last good limits hold: {message}", message=error.message)] if error else [],
        )

    async def preview_allow(self, request: PreviewAllow) -> Lift:
        session = await self.sessions.named(request.session)
        balance, loops = await self._balance(session.id, session.cursor.path), {}
        family, logs = balance.spenders.family_of(balance.root_id), self.meter.growing_logs
        for log in (logs[member.session_id] for member in family if member.session_id in logs):
            with suppress(DshdError):
                member = await self.sessions.at(log)
                if loop := self._loop_to_stop(member, balance.state):
                    loops[member.id] = loop.first.seq, loop.times
        amounts = balance.lifts(request.amount)
        allowances = [balance.allowance(kind, more) for kind, more in amounts.items()]
        by_kind = {str(kind): more for kind, more in amounts.items()}
        return Lift(balance.root_id, allowances, by_kind, loops, balance.held_until is not None)

    async def _balance(self, session_id: str, log: Path | None) -> Balance:
        spenders = await self.meter.spenders(log)
        return Balance(self.state.current(), spenders, spenders.root_of(session_id), now_ms(), cache(self.bills.pricer))

    def _loop_to_stop(self, session: Session, state: GuardState) -> Loop | None:
        loop = session.reader(LoopWatch).current
        is_due = loop and must_stop(loop, self.settings.current().guard.repeated_calls, state.loops.get(session.id))
        return loop if is_due else None


def _unpriced(balance: Balance, kind: LimitKind, currencies: set[Currency]) -> list[str]:
    spenders = list(balance.spenders.counted_by(kind, balance.root_id, balance.time_ms))
    pricers = map(balance.pricer_of, currencies)
    return sorted({model for pricer in pricers for spender in spenders for model in spender.priced(pricer).unpriced})
