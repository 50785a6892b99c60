"""The operations that work a change out and price it. Only the CLI makes one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from dshd.base import codec
from dshd.base.errors import DshdError
from dshd.base.keys import KEY
from dshd.base.language import tr
from dshd.base.money import MONEY_DIGITS, Rates
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.scalpel import actions, budget, changes, context, undoing, wording
from dshd.scalpel.actions import RuleChange
from dshd.scalpel.messages import (
    Preview,
    PreviewBudget,
    PreviewDrop,
    PreviewPin,
    PreviewSweep,
    PreviewUndo,
    PreviewUndrop,
)
from dshd.scalpel.missed import message_of
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.planner import Planner
from dshd.scalpel.rules import InForce, Rule, Rules, in_force
from dshd.scalpel.sweep.choice import choose
from dshd.sessions.apart import worked_out
from dshd.sessions.catalog import Catalog
from dshd.sessions.content import text_of
from dshd.sessions.family import Families, Fork
from dshd.sessions.ids import bare_id
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import UnreadableLogError, read_contents, read_text
from dshd.sessions.usage import Model
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings

MESSAGES_READ_FOR_KEYS = 100
WORTH_SWEEPING = 0.1  # Of the context, unless it reaches the size that the user asked for.


class _Change(NamedTuple):
    before: InForce
    own: Rule  # What is to be the session's own rule.
    about: Rule  # What the user named, whether or not that changes it.
    after: Rule  # All that is then in force.
    last_sent: Rule
    fork_titles: dict[str, str]  # By the id of each fork that it changes too.
    turns_with_keys: Ranges
    is_cold: bool


@dataclass(frozen=True)
class Previews:
    home: Home
    catalog: Catalog
    families: Families
    sessions: LiveSessions
    rules: LastGood[Rules]
    settings: LastGood[Settings]
    planner: Planner
    last_sent: Callable[[Session], Awaitable[Rule]]  # What a session's last request went out under.
    rates_now: Callable[[Model, int], Rates | None]  # For a prompt of that many tokens.
    has_expired: Callable[[Session], Awaitable[bool]]  # Whether its cache probably has.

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
        fit = partial(budget.fit_gently, *asked, self._keep_requests) if request.gentle else partial(budget.fit, *asked)
        found = await worked_out(session, fit)
        added = found.added if found.fits else Rule()
        rule = changes.with_dropped(before.own, added.drop, audit_only=request.audit_only)
        preview = await self._preview(session, before, rule | replace(added, drop=Ranges()), added)
        smallest = None if found.fits else found.tokens
        return msgspec.structs.replace(preview, fits=found.fits, budget=request.budget, smallest_tokens=smallest)

    async def sweep(self, request: PreviewSweep) -> Preview:
        session, before = await self._open(request.session)
        asked_anew = replace(before.rule, keep_items=frozenset())
        sweep = await worked_out(session, partial(choose, session, asked_anew, request.to or 0, self._keep_requests))
        fits = request.to is None or sweep.tokens_after <= request.to
        is_worth_it = (request.to and fits) or sweep.freed >= WORTH_SWEEPING * sweep.tokens_before
        added = Rule(swept=sweep.items if is_worth_it else frozenset())
        preview = await self._preview(session, before, before.own | added, added)
        return msgspec.structs.replace(preview, fits=fits, smallest_tokens=sweep.tokens_after)

    @property
    def _keep_requests(self) -> int:
        return self.settings.current().sweep.keep_requests

    async def undrop(self, request: PreviewUndrop) -> Preview:
        session, before = await self._open(request.session)
        done = actions.history(self.home, session)
        holding = actions.cuts_that_hold(done, before.own)
        if request.latest:
            if not holding:
                fix = tr(
                    "`{dshd} rules` shows what is in force; `{dshd} undo{SESSION}` takes back a change of any kind"
                )
                raise DshdError(tr("no earlier cut of this session is left to undo"), fix=fix, code="nothing-to-undo")
            return await self._preview(session, before, holding[0].opposite.applied_to(before.own), holding[0].added)
        unwanted = undoing.unwanted(session, before.own | before.not_own, request, holding)
        rule = changes.without(before, unwanted)
        if request.ranges:
            rule |= undoing.replaced_by(unwanted, done)
        return await self._preview(session, before, rule, unwanted)

    async def undo(self, request: PreviewUndo) -> Preview:
        session, before = await self._open(request.session)
        if not (change := actions.last_change(actions.history(self.home, session), before.own)):
            fix = tr("`{dshd} rules` shows what is in force, and `{dshd} undrop{SESSION} TURNS` restores it")
            raise DshdError(tr("no earlier change of this session is left to undo"), fix=fix, code="nothing-to-undo")
        return await self._preview(
            session, before, change.opposite.applied_to(before.own), change.added | change.removed
        )

    async def pin(self, request: PreviewPin) -> Preview:
        session, before = await self._open(request.session)
        pins = Rule(pins=changes.existing(session, request.turns) if request.turns else before.own.pins)
        cut = undoing.all_on(session, before.rule, pins.pins)
        rule = before.own | pins if request.pinned else before.own - pins
        return await self._preview(session, before, rule, cut if pins else Rule())

    async def _title_of(self, log: Path) -> str:
        with suppress(UnreadableLogError):
            return (await self.sessions.at(log)).title
        return ""

    async def _preview(self, session: Session, before: InForce, rule: Rule, about: Rule) -> Preview:
        is_cold, last_sent = await self.has_expired(session), await self.last_sent(session)
        forks = await self.families.forks(await self.catalog.resolve(session.id))
        current = {**self.rules.current(), bare_id(session.id): before.own}
        proposed = {**current, bare_id(session.id): replace(rule, marks={})}
        # An audit-only rule is priced as if it were real: that is what the user is trying out.
        after = self.planner.rules_for(session, proposed).rule | Rule(drop=rule.audit & about.turns)
        forks = [fork for fork in forks if _cuts_of(fork, current) != _cuts_of(fork, proposed)]
        with_keys = await asyncio.to_thread(_turns_with_keys, session, (after - before.rule).turns)
        titles = {fork.id: await self._title_of(fork.path) for fork in forks}
        change = _Change(before, rule, about, after, last_sent, titles, with_keys, is_cold)
        warnings, currency = self.planner.warnings_about(session), self.settings.current().ledger.currency
        preview = await worked_out(session, partial(_unpriced_preview, session, change, warnings, currency))

        rates, paid_again = self.rates_now(session.model, preview.tokens_after), 0 if is_cold else preview.cold_tokens
        saved_tokens = preview.tokens_before - preview.tokens_after
        preview.cold_cost = round(paid_again * rates.cold, MONEY_DIGITS) if rates else None
        preview.payback_requests = budget.payback_requests(rates, paid_again, saved_tokens)
        return preview


def _unpriced_preview(session: Session, change: _Change, warnings: list[str], currency: str) -> Preview:
    before, rule, about, after, last_sent, fork_titles, turns_with_keys, is_cold = change
    forks = list(fork_titles)
    was, plan, turns = make_plan(session, before.rule), make_plan(session, after), about.turns
    action = RuleChange.between(before.own, rule)
    # Undoing a change that no request has gone out under yet costs nothing.
    is_new = plan.cold_after(make_plan(session, last_sent, brings_back=False), session) or plan.comeback != was.comeback
    asked = Ranges.of_numbers(message.turn for message in plan.sent(session) if message.retried_in)
    compacted, partly_compacted = changes.in_summary(session, turns)
    taken, named = (after - before.rule).turns, (before.own | before.stale | rule).numbered
    meaning = [part.entry() for part in (before.own | before.not_own, rule, about)], compacted, forks
    return Preview(
        **msgspec.structs.asdict(rule.entry()),
        session_id=session.id,
        key=codec.digest(str(meaning)),
        put_back=context.put_back(plan, was),
        turns=turns.to_json(),
        about=about.entry(),
        added=action.added.entry(),
        removed=action.removed.entry(),
        pinned=after.pins.to_json(),
        no_longer_audited=(before.own.audit - rule.audit - turns).to_json(),
        compacted_turns=compacted.to_json(),
        partly_compacted_turns=partly_compacted.to_json(),
        brought_back=_turns_brought_back(plan, was).to_json(),
        still_out=undoing.all_on(session, after, turns).entry(),
        prompts=[(number, turn.prompt) for number, turn in session.turns.items() if number in taken],
        marks={str(number): turn.mark for number, turn in session.turns.items() if number in named and turn.mark},
        still_summarized=_still_summarized(after, about.drop).to_json(),
        questions_kept=(asked & turns & (after.drop | after.summarized)).to_json(),
        inherited_turns=before.not_own.turns.to_json(),
        forks=forks,
        tokens_before=was.sent_tokens(session),
        tokens_after=plan.sent_tokens(session),
        cold_tokens=sum(map(plan.tokens_of, plan.cold_after(was, session))) if is_new else 0,
        warnings=warnings,
        fork_titles=list(fork_titles.values()),
        turns_with_keys=turns_with_keys.to_json(),
        is_cold=is_cold,
        currency=currency,
        cold_cost=None,
        payback_requests=None,
    )


def _still_summarized(rule: Rule, turns: Ranges) -> Ranges:
    """Those that are dropped, and that a summary speaks of which is still sent for other turns."""
    shared = Rule(summaries=frozenset(summary for summary in rule.summaries if summary.turns - rule.drop))
    return shared.summarized & rule.drop & turns


def _turns_with_keys(session: Session, turns: Ranges) -> Ranges:
    """A key is most often pasted into a prompt, so those are read first."""
    messages = [message for number, turn in list(session.turns.items()) if number in turns for message in turn.messages]
    chosen = sorted(messages, key=lambda message: message.part != "prompt")[:MESSAGES_READ_FOR_KEYS]
    with suppress(UnreadableLogError):
        contents = read_contents(session, chosen)
        return Ranges.of_numbers({message.turn for message in chosen if KEY.search(text_of(contents[message]))})
    return Ranges()


def _cuts_of(fork: Fork, rules: Rules) -> Rule:
    return replace(in_force(rules, fork.id, fork.ancestors).rule, pins=Ranges(), keep_items=frozenset())


def _turns_brought_back(plan: Plan, was: Plan) -> Ranges:
    now, before = (set(one.comeback.pieces if one.comeback else ()) for one in (plan, was))
    return Ranges.of_numbers({message_of(piece).turn for piece in now - before})
