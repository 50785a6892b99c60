"""The operations that show turns, items and rules."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import msgspec

from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.scalpel import actions, context
from dshd.scalpel.cut_rows import cut_rows
from dshd.scalpel.messages import Context, ItemList, NoteRow, RuleEntry, RuleList, ShowItems, ShowRules, ShowTurns
from dshd.scalpel.missed import missed_in
from dshd.scalpel.planner import Planner
from dshd.scalpel.rules import Rule, Rules, in_force
from dshd.scalpel.ruletext import VERSION
from dshd.scalpel.sweep.ceiling import Ceiling
from dshd.scalpel.sweep.journal import SweepJournal
from dshd.sessions.apart import worked_out
from dshd.sessions.catalog import Catalog
from dshd.sessions.family import Families
from dshd.sessions.ids import bare_id
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.store.lastgood import LastGood


@dataclass(frozen=True)
class Views:
    home: Home
    catalog: Catalog
    families: Families
    sessions: LiveSessions
    rule_file: LastGood[Rules]
    ceiling: Ceiling
    sweeps: SweepJournal
    planner: Planner
    last_sent: Callable[[Session], Awaitable[Rule]]  # What a session's last request went out under.

    async def turns(self, request: ShowTurns) -> Context:
        session, planner = await self.sessions.named(request.session), self.planner
        last_sent = await self.last_sent(session)
        rules, plan, turns = planner.rules_for(session), planner.plan_of(session), list(session.turns.values())
        warnings, error, rule = planner.warnings_about(session), self.rule_file.error, rules.rule
        done = actions.cuts_that_hold(actions.history(self.home, session), rules.own)
        sent_tokens = plan.sent_tokens(session)
        notices, missed = self.ceiling.notices(session, sent_tokens), missed_in(session)
        return await worked_out(
            session,
            lambda: Context(
                session_id=session.id,
                title=session.title or None,
                problem=session.cursor.problem,
                warnings=warnings,
                notices=notices,
                sent_tokens=sent_tokens,
                overhead=context.overhead(session, plan),
                turns=context.turn_rows(turns, rule, missed, plan),
                largest_results=context.largest_results(session, plan),
                rules_error=error.details if error else None,
                cuts=list(cut_rows(session, rules, done, last_sent)),
                put_back=context.put_back(plan),
                notes=[NoteRow(note.message.turn, note.text) for note in session.notes],
            ),
        )

    async def items(self, request: ShowItems) -> ItemList:
        session = await self.sessions.named(request.session)
        plan = self.planner.plan_of(session)
        rows = await worked_out(
            session, partial(context.item_rows, session, self.planner.rules_for(session).rule, plan)
        )
        warnings = self.planner.warnings_about(session)
        return ItemList(session.id, warnings, plan.sent_tokens(session), len(rows), rows[: request.limit])

    async def rules(self, _request: ShowRules) -> RuleList:
        current, error = self.rule_file.current(), self.rule_file.error
        swept = [name for name in self.sweeps.session_ids() if bare_id(name) not in current]
        entries, unknown = {rule.key: rule.entry() for rule in current.values()}, []
        for key in [*entries, *swept]:
            if (entry := self.catalog.find(key)) is None:
                if key in entries:
                    unknown.append(key)
                continue
            with suppress(DshdError):
                if found := self._entry(await self.sessions.at(entry.path), is_listed=key in entries):
                    entries[key] = found
                for fork in await self.families.forks(entry):
                    rules = in_force(current, fork.id, fork.ancestors)
                    if rules.inherited:
                        entries.setdefault(rules.own.key or fork.id, rules.entry())
        return RuleList(VERSION, entries, unknown, error.details if error else None)

    def _entry(self, session: Session, *, is_listed: bool) -> RuleEntry | None:
        rules = self.planner.rules_for(session)
        by_ceiling = sorted(rules.by_ceiling - rules.kept_items)
        entry = msgspec.structs.replace(rules.entry(), swept_by_ceiling=by_ceiling)
        return entry if is_listed or by_ceiling else None
