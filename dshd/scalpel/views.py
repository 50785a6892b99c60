"""The operations that show turns and rules, and preview a change. Only the CLI makes one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from dshd.base.errors import DshdError
from dshd.base.ranges import Ranges
from dshd.base.settings import Price
from dshd.scalpel import budget, changes, context
from dshd.scalpel.messages import (
    Context,
    Preview,
    PreviewBudget,
    PreviewDrop,
    PreviewUndrop,
    RuleList,
    ShowRules,
    ShowTurns,
)
from dshd.scalpel.plan import make_plan
from dshd.scalpel.planner import Planner
from dshd.scalpel.rules import MAX_TURN, VERSION, Rule, in_force
from dshd.sessions.events import bare_id
from dshd.sessions.live import LiveSessions
from dshd.sessions.turns import Session


@dataclass(frozen=True)
class Views:
    sessions: LiveSessions
    planner: Planner
    last_sent: Callable[[Session], Awaitable[Ranges]]  # The drops that a session's last request went out under.
    price_today: Callable[[str], Price | None]

    async def turns(self, request: ShowTurns) -> Context:
        session = await self.sessions.named(request.session)
        last_sent = await self.last_sent(session)
        rules, plan, turns = (
            self.planner.rules_for(session),
            self.planner.plan_of(session),
            list(session.turns.values()),
        )
        warnings, error, dropped = self.planner.warnings_about(session), self.planner.rules.error, rules.rule.drop
        return await asyncio.to_thread(
            lambda: Context(
                session_id=session.id,
                title=session.title or None,
                problem=session.cursor.problem,
                warnings=warnings,
                sent_tokens=plan.sent_tokens(session),
                overhead=context.overhead(session),
                turns=[context.turn_row(turn, dropped, plan) for turn in turns],
                largest_results=context.largest_results(session, plan),
                rules=context.rule_rows(session, rules, plan, last_sent),
                rules_error=error.details if error else None,
            )
        )

    async def rules(self, _request: ShowRules) -> RuleList:
        current, error = self.planner.rules.current(), self.planner.rules.error
        entries, unknown = {rule.key: rule.entry() for rule in current.values()}, []
        for rule in current.values():
            if (entry := self.sessions.catalog.find(rule.key)) is None:
                unknown.append(rule.key)
                continue
            with suppress(DshdError):
                for fork in await self.sessions.families.forks(entry):
                    if (found := in_force(current, fork.id, fork.ancestors)).inherited:
                        entries[found.own.key or fork.id] = found.entry()
        return RuleList(VERSION, entries, unknown, error.details if error else None)

    async def preview_drop(self, request: PreviewDrop) -> Preview:
        session = await self.sessions.named(request.session)
        turns = changes.check_droppable(session, request.first, request.last)
        for number in request.also:
            turns |= changes.check_droppable(session, number, number)
        own = self.planner.rules_for(session).own
        return await self._preview(session, changes.with_dropped(own, turns, audit_only=request.audit_only), turns)

    async def preview_budget(self, request: PreviewBudget) -> Preview:
        session = await self.sessions.named(request.session)
        before = self.planner.rules_for(session)
        found = budget.fit(session, before.rule.drop, request.budget, request.keep)
        turns = Ranges.span(1, found.last_dropped if found.fits else 0)
        rule = changes.with_dropped(before.own, turns, audit_only=request.audit_only) if turns else before.own
        preview, smallest = await self._preview(session, rule, turns), None if found.fits else found.tokens
        return msgspec.structs.replace(preview, fits=found.fits, budget=request.budget, smallest_tokens=smallest)

    async def preview_undrop(self, request: PreviewUndrop) -> Preview:
        session = await self.sessions.named(request.session)
        before = self.planner.rules_for(session)
        asked = changes.span(request.first or 1, MAX_TURN if request.last is None else request.last)
        turns = asked & (before.rule.drop | before.rule.audit)
        if not turns and request.first is not None:
            changes.require_turn(session, request.first)
        return await self._preview(session, changes.with_restored(before.own, turns, before.inherited_ranges), turns)

    async def _preview(self, session: Session, rule: Rule, turns: Ranges) -> Preview:
        last_sent = make_plan(session, Rule(drop=await self.last_sent(session)))
        forks = await self.sessions.families.forks(await self.sessions.catalog.resolve(session.id))
        current, before, was = (
            self.planner.rules.current(),
            self.planner.rules_for(session),
            self.planner.plan_of(session),
        )
        proposed = {**current, bare_id(session.id): rule}
        # An audit-only rule is priced as if it were real: that is what the user is trying out.
        dropped = in_force(proposed, session.id, session.ancestors).rule.drop | (rule.audit & turns)
        plan = make_plan(session, Rule(drop=dropped))
        # Undoing a change that no request has gone out under yet costs nothing.
        cold = sum(map(plan.tokens_of, plan.cold_after(last_sent, session) and plan.cold_after(was, session)))
        tokens_before, tokens_after = was.sent_tokens(session), plan.sent_tokens(session)
        asked = Ranges.of_numbers(message.turn for message in plan.sent(session) if message.retried_in)
        return Preview(
            **msgspec.structs.asdict(rule.entry()),
            session_id=session.id,
            turns=turns.to_json(),
            warnings=self.planner.warnings_about(session),
            no_longer_audited=(before.own.audit - rule.audit - turns).to_json(),
            compacted_turns=changes.compacted_among(session, turns).to_json(),
            questions_kept=(asked & turns & dropped).to_json(),
            inherited_turns=before.inherited_ranges.to_json(),
            forks=[
                id_ for id_, _, line in forks if in_force(current, id_, line).rule != in_force(proposed, id_, line).rule
            ],
            tokens_before=tokens_before,
            tokens_after=tokens_after,
            cold_tokens=cold,
            payback_requests=budget.payback_requests(
                self.price_today(session.model), cold, tokens_before - tokens_after
            ),
        )
