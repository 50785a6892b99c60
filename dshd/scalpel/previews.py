"""The operations that work a change out and price it. Only the CLI makes one."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

import msgspec

from dshd.base import codec
from dshd.base.errors import DshdError
from dshd.base.ranges import Ranges
from dshd.scalpel import actions, budget, changes, context, wording
from dshd.scalpel.actions import Action
from dshd.scalpel.messages import Preview, PreviewBudget, PreviewDrop, PreviewPin, PreviewSweep, PreviewUndrop
from dshd.scalpel.plan import make_plan
from dshd.scalpel.planner import Planner
from dshd.scalpel.rules import MAX_TURN, InForce, Rule, in_force
from dshd.scalpel.sweep.choice import choose
from dshd.sessions.ids import bare_id
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import read_text
from dshd.store.settings import Price

WORTH_SWEEPING = 0.1  # Of the context, unless it reaches the size that the user asked for.


@dataclass(frozen=True)
class Previews:
    sessions: LiveSessions
    planner: Planner
    last_sent: Callable[[Session], Awaitable[Rule]]  # What a session's last request went out under.
    price_now: Callable[[str], Price | None]

    async def _open(self, name: str) -> tuple[Session, InForce]:
        session = await self.sessions.named(name)
        return session, self.planner.rules_for(session)

    async def drop(self, request: PreviewDrop) -> Preview:
        session, before = await self._open(request.session)
        if request.items:
            items = changes.named_items(session, request.items)
            rule = changes.with_items(before.own, session, items)
            return await self._preview(session, before, rule, Rule(items=frozenset(item.id for item in items)))
        turns = changes.droppable(session, request.ranges)
        if request.work:
            return await self._preview(session, before, changes.with_work(before.own, session, turns), Rule(work=turns))
        if request.summary is not None:
            return await self._summary(session, before, turns, request.summary)
        rule = changes.with_dropped(before.own, turns, audit_only=request.audit_only)
        return await self._preview(session, before, rule, Rule(drop=turns))

    async def _summary(self, session: Session, before: InForce, turns: Ranges, text: str) -> Preview:
        sent = turns - before.rule.drop or turns
        told = [turn for number, turn in session.turns.items() if number in sent and turn.messages]
        text = text or await asyncio.to_thread(
            wording.digest, told, session.header.cwd, lambda m: read_text(session, m)
        )
        rule = changes.with_summary(before, turns, text)
        preview = await self._preview(session, before, rule, Rule(summaries=rule.within(turns).summaries))
        request = wording.summary_request(session, turns - before.rule.drop) if turns - before.rule.drop else None
        return msgspec.structs.replace(preview, summary=text.strip(), summary_request=request)

    async def budget(self, request: PreviewBudget) -> Preview:
        session, before = await self._open(request.session)
        asked = session, before.rule, request.budget, request.keep
        found = budget.fit_gently(*asked, self._keep_requests) if request.gentle else budget.fit(*asked)
        added = found.added if found.fits else Rule()
        rule = changes.with_dropped(before.own, added.drop, audit_only=request.audit_only)
        preview = await self._preview(session, before, rule | replace(added, drop=Ranges()), added)
        smallest = None if found.fits else found.tokens
        return msgspec.structs.replace(preview, fits=found.fits, budget=request.budget, smallest_tokens=smallest)

    async def sweep(self, request: PreviewSweep) -> Preview:
        session, before = await self._open(request.session)
        asked_anew = replace(before.rule, keep_items=frozenset())
        sweep = choose(session, asked_anew, request.to or 0, self._keep_requests)
        fits = request.to is None or sweep.tokens_after <= request.to
        is_worth_it = (request.to and fits) or sweep.freed >= WORTH_SWEEPING * sweep.tokens_before
        added = Rule(swept=sweep.items if is_worth_it else frozenset())
        preview = await self._preview(session, before, before.own | added, added)
        return msgspec.structs.replace(preview, fits=fits, smallest_tokens=sweep.tokens_after)

    @property
    def _keep_requests(self) -> int:
        return self.planner.settings.current().sweep.keep_requests

    async def undrop(self, request: PreviewUndrop) -> Preview:
        session, before = await self._open(request.session)
        if request.latest:
            if not (standing := actions.standing(self.planner.home, session.id, before.own)):
                fix = "`dshd rules` shows what is in force, and `dshd undrop SESSION TURNS` undoes it"
                raise DshdError("no earlier action on this session is left to undo", fix=fix, code="nothing-to-undo")
            added, removed = standing[0]
            return await self._preview(session, before, Action(removed, added).applied_to(before.own), added)
        unwanted = _to_restore(session, before.own | before.not_own, request)
        return await self._preview(session, before, changes.without(before, unwanted), unwanted)

    async def pin(self, request: PreviewPin) -> Preview:
        session, before = await self._open(request.session)
        pins = Rule(pins=changes.existing(session, request.turns) if request.turns else before.own.pins)
        cut = _to_restore(session, before.rule, PreviewUndrop(session.id, turns=pins.pins.to_json()))
        rule = before.own | pins if request.pinned else before.own - pins
        return await self._preview(session, before, rule, cut if pins else Rule())

    async def _preview(self, session: Session, before: InForce, rule: Rule, about: Rule) -> Preview:
        """`rule` is to be the session's own. `about` is what the user named, whether or not that changes it."""
        last_sent = make_plan(session, await self.last_sent(session))
        forks = await self.sessions.families.forks(await self.sessions.catalog.resolve(session.id))
        current = {**self.planner.rules.current(), bare_id(session.id): before.own}
        proposed, was, turns = {**current, bare_id(session.id): rule}, make_plan(session, before.rule), about.turns
        # An audit-only rule is priced as if it were real: that is what the user is trying out.
        after = self.planner.rules_for(session, proposed).rule | Rule(drop=rule.audit & turns)
        plan, action = make_plan(session, after), Action.between(before.own, rule)
        # Undoing a change that no request has gone out under yet costs nothing.
        cold = sum(map(plan.tokens_of, plan.cold_after(last_sent, session) and plan.cold_after(was, session)))
        tokens_before, tokens_after = was.sent_tokens(session), plan.sent_tokens(session)
        asked = Ranges.of_numbers(message.turn for message in plan.sent(session) if message.retried_in)
        price = self.price_now(session.model)
        compacted = changes.compacted_among(session, turns) | (before.final & turns)
        changed_forks = [
            id_ for id_, _, line in forks if _cuts(in_force(current, id_, line)) != _cuts(in_force(proposed, id_, line))
        ]
        meaning = [part.entry() for part in (before.own | before.not_own, rule, about)], compacted, changed_forks
        return Preview(
            **msgspec.structs.asdict(rule.entry()),
            session_id=session.id,
            key=codec.digest(str(meaning)),
            is_final=bool(turns) and compacted == turns and not (about.items or about.swept),
            put_back=context.put_back(plan, was),
            turns=turns.to_json(),
            about=about.entry(),
            added=action.added.entry(),
            removed=action.removed.entry(),
            pinned=after.pins.to_json(),
            warnings=self.planner.warnings_about(session),
            no_longer_audited=(before.own.audit - rule.audit - turns).to_json(),
            compacted_turns=compacted.to_json(),
            questions_kept=(asked & turns & (after.drop | after.summarized)).to_json(),
            inherited_turns=before.not_own.turns.to_json(),
            forks=changed_forks,
            tokens_before=tokens_before,
            tokens_after=tokens_after,
            cold_tokens=cold,
            cold_cost=round(cold * (price.cache_miss - price.cache_hit) / 1e6, 8) if price else None,
            currency=self.planner.settings.current().ledger.currency,
            payback_requests=budget.payback_requests(price, cold, tokens_before - tokens_after),
        )


def _cuts(rules: InForce) -> Rule:
    return replace(rules.rule, pins=Ranges(), keep_items=frozenset())


def _to_restore(session: Session, rule: Rule, request: PreviewUndrop) -> Rule:
    if request.items or request.swept:
        names = frozenset(request.items)
        changes.named_items(session, sorted(names - rule.items - rule.swept))  # A rule may outlive its item.
        return Rule(items=rule.items & names, swept=rule.swept if request.swept else rule.swept & names)
    if not request.ranges:
        return replace(rule.within(Ranges.span(1, MAX_TURN)), items=rule.items, swept=rule.swept)
    turns = Ranges.of(pair for first, last in request.ranges for pair in changes.span(first, last))
    inside = frozenset(changes.items_of(session, turns))
    if not (found := replace(rule.within(turns), items=rule.items & inside, swept=rule.swept & inside)):
        changes.require_turn(session, request.ranges[0][0])
    return found
