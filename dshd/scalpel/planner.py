"""Each session's current plan: made when its inputs change, given to the shim, and saved for the daemon's absences."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakKeyDictionary

from msgspec import UNSET

from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.base.errors import FILE_FIX, DshdError, cause_of
from dshd.base.language import tr
from dshd.base.messages import Shape
from dshd.base.paths import Home
from dshd.base.tasks import OnFailure
from dshd.platform.files import write_atomic
from dshd.router.memory import ToolMemory
from dshd.router.presets import settings_for
from dshd.router.rebuild import expanded_from_log, rebuilt_original
from dshd.router.reuse import reusable_tools
from dshd.scalpel import outgoing
from dshd.scalpel.messages import PlanReply, SavedPlan, ShowPlan, Sync
from dshd.scalpel.outcomes import stale_rule_warning
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.restore import Restore, WholeRestore
from dshd.scalpel.rules import InForce, Rule, Rules, in_force
from dshd.scalpel.saved import SavedPlans
from dshd.scalpel.stubs import Detail, Shelf, details_of, text_for
from dshd.scalpel.sweep.ceiling import Ceiling
from dshd.sessions.entries import STALE_WARNING, Entry
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import UnreadableLogError, read_text
from dshd.sessions.turns import Message
from dshd.store.lastgood import LastGood
from dshd.store.originals import Originals
from dshd.store.settings import Settings


@dataclass
class _Current:
    inputs: object
    rule: Rule
    plan: Plan
    short_forms: int  # How many of the session's it has been checked against.
    rules_digest: str
    for_shim: SavedPlan | None = None
    is_saved: bool = False


@dataclass(frozen=True)
class Planner:
    home: Home
    sessions: LiveSessions
    rules: LastGood[Rules]
    settings: LastGood[Settings]
    saved: SavedPlans
    originals: Originals
    ceiling: Ceiling
    on_failure: OnFailure
    _current: WeakKeyDictionary[Session, _Current] = field(default_factory=WeakKeyDictionary)
    _rules: WeakKeyDictionary[Session, tuple[object, tuple[Rule, Rule]]] = field(default_factory=WeakKeyDictionary)
    _shelves: WeakKeyDictionary[Session, Shelf] = field(default_factory=WeakKeyDictionary)
    _mended_in_turn: WeakKeyDictionary[Session, int] = field(default_factory=WeakKeyDictionary)

    async def model_request(self, session: Session, known_revision: str | None) -> PlanReply:
        try:
            current = self._refreshed(session)
            self.ceiling.hold(session, current.rule, current.plan)
        except OSError as error:
            self.on_failure("sweep.not_recorded", error)
        plan = await self.keep_saved(session)
        is_known = plan.revision == known_revision
        return PlanReply(
            plan=UNSET if is_known else plan,
            unchanged=is_known or UNSET,
            reusable_tools=reusable_tools(settings_for(self.settings.current(), session.descent)),
            has_ceiling=self.ceiling.tokens is not None,
            basis=plan.basis,
        )

    async def plan(self, request: ShowPlan) -> SavedPlan:
        """The shim gets it from a command while the daemon is away, so it holds even where it cannot be saved."""
        return await self.keep_saved(await self.sessions.named(request.session))

    async def sync(self, request: Sync) -> Shape:
        """Save what the rule file now says, so that it holds even if the daemon stops before the next request."""
        self.rules.current()
        self.rules.save_copy()
        try:
            await self._save_family(await self.sessions.catalog.resolve(request.session))
        except OSError as error:
            message = tr("the plan was not saved: {cause_of}", cause_of=cause_of(error))
            raise DshdError(message, fix=FILE_FIX) from error
        return Shape()

    def rules_for(self, session: Session, proposed: Rules | None = None) -> InForce:
        stored = self.rules.current() if proposed is None else proposed
        rules = in_force(stored, session.id, session.ancestors, session.turns)
        return replace(rules, by_ceiling=self.ceiling.swept(session))

    def plan_of(self, session: Session) -> Plan:
        return self._refreshed(session).plan

    def warnings_about(self, session: Session) -> list[str]:
        """Why a view of this session may not be what the user expects."""
        warnings = []
        if stale := self.rules_for(session).stale:
            warnings.append(stale_rule_warning(stale))
        if session.cursor.problem:
            warnings.append(tr("the log is damaged: {problem}", problem=session.cursor.problem))
        if self.sessions.catalog.is_stale:
            warnings.append(STALE_WARNING)
        if self.rules.error:
            warnings.append(tr("the last good rules hold: {message}", message=self.rules.error.message))
        return warnings

    async def keep_saved(self, session: Session, *, must_save: bool = False) -> SavedPlan:
        # One that was made before the log was damaged knows of turns that can no longer be read, and must not be lost.
        if session.cursor.blocked_as:
            older = self.saved.load(session.id)
            if older.seq > session.last_seq:
                return older
        current, shelf = await self._with_originals(session)
        plan = current.for_shim = current.for_shim or self._for_shim(session, current, shelf)
        if must_save and (failure := shelf.failure):
            fix = tr("{file_fix}; until then its text is still sent", file_fix=FILE_FIX)
            raise DshdError(
                tr("an original could not be stored: {cause_of}", cause_of=cause_of(failure)),
                fix=fix,
                code="not-stored",
            )
        try:
            if must_save or not current.is_saved:
                self._save(session, current, plan)
        except OSError as error:
            if must_save:
                raise
            self.on_failure("plan.not_saved", error)
        return plan

    def _save(self, session: Session, current: _Current, plan: SavedPlan) -> None:
        # A fork with no file would fall back on its parent's, so it needs one even if it drops nothing.
        if current.plan.entries or session.header.is_fork or self.saved.exists(session.id):
            self.saved.save(plan)
        current.is_saved = True

    def shelf_of(self, session: Session) -> Shelf:
        return self._shelves.setdefault(session, Shelf(self.home, self.originals, self.on_failure))

    async def mend_originals(self, session: Session) -> None:
        """Once a turn, write again from the log each file that the model has the path of, if it has gone."""
        if self._mended_in_turn.get(session) != session.last_turn.number:
            self._mended_in_turn[session] = session.last_turn.number
            names = {m: name for m, name in session.reader(ToolMemory).originals().items() if not m.compacted}
            await asyncio.to_thread(self._mend, session, names, details_of(self.plan_of(session)))

    def _mend(self, session: Session, names: dict[Message, str], details: list[Detail]) -> None:
        for message, name in names.items():
            if not (self.originals.outputs / name).exists():
                self.originals.put_back(session.id, name, rebuilt_original(session, message))
        shelf = self.shelf_of(session)
        if shelf.forget_missing(session):
            shelf.store(session, shelf.lacks(details))

    async def _with_originals(self, session: Session) -> tuple[_Current, Shelf]:
        """One try for each plan. If a later try stored more, a request would change with no rule having changed."""
        shelf, tried = self.shelf_of(session), None
        while (current := self._refreshed(session)) is not tried and current.for_shim is None:
            tried = current
            if lacking := shelf.lacks(details_of(tried.plan)):
                await asyncio.to_thread(shelf.store, session, lacking)
        return current, shelf

    async def save_changed(self) -> None:
        """Save the plans of the sessions whose rules changed since the last call, in this run or an earlier one."""
        now = {key: codec.digest(str(rule.entry())) for key, rule in self.rules.current().items()}
        try:
            before = codec.loads(self.home.planned_rules.read_bytes())["rules"]
        except (OSError, ValueError, KeyError, TypeError):
            before = {}
        if now != before:
            for key in now.keys() | before.keys():
                if now.get(key) != before.get(key) and (entry := self.sessions.catalog.find(key)):
                    with suppress(DshdError):
                        await self._save_family(entry)
            write_atomic(self.home.planned_rules, codec.dumps({"version": 1, "rules": now}))

    async def _save_family(self, entry: Entry) -> None:
        for path in (entry.path, *(fork.path for fork in await self.sessions.families.forks(entry))):
            with suppress(UnreadableLogError):  # One fork must not hold up the others.
                await self.keep_saved(await self.sessions.at(path), must_save=True)

    def _refreshed(self, session: Session) -> _Current:
        """Made again only when its inputs change, so that a query costs the same however long the session is."""
        (rule, closed), memory = self._rule_of(session), session.reader(ToolMemory)
        history = session.replacements, session.retries, session.lineage.signature
        inputs = (closed, self.rules.generation, history, self.moved_folders(session))
        if (current := self._current.get(session)) and current.inputs == inputs:
            # A new result changes the plan only if it points at something that had gone by the time it was logged.
            links = (link for item in memory.shortened[current.short_forms :] for link in item.receipt.links)
            if all((holder := memory.holders.get(link.target)) and not current.plan.hides(holder) for link in links):
                current.short_forms = len(memory.shortened)
                return current
        plan = make_plan(session, rule)
        current = self._current[session] = _Current(inputs, rule, plan, len(memory.shortened), self.rules.digest)
        return current

    def _rule_of(self, session: Session) -> tuple[Rule, Rule]:
        """All that is in force, and the same for closed turns only. Each hook asks, and it rarely changes."""
        rules, swept, closed = self.rules.current(), self.ceiling.swept(session), session.last_closed_turn
        sources = (rules, swept, closed, session.compactions)
        if (known := self._rules.get(session)) is None or known[0] != sources:
            rule = self.rules_for(session, rules).rule
            known = self._rules[session] = sources, (rule, rule.up_to(closed))
        return known[1]

    def _for_shim(self, session: Session, current: _Current, shelf: Shelf) -> SavedPlan:
        rule, plan = current.rule, current.plan
        if unstored := set(shelf.lacks(details_of(plan))):
            rule = outgoing.without_unstored(rule, plan, unstored)
            plan = make_plan(session, rule)
        restore = self.replacements(session, plan)
        for_compaction = self.replacements(session, make_plan(session, rule, for_compaction=True)) if restore else {}
        texts = outgoing.PlanTexts(
            partial(text_for, home=self.home),
            restore,
            for_compaction,
            {plan.comeback.after.id: shelf.text_of(session, plan.comeback)} if plan.comeback else {},
            self.moved_folders(session),
        )
        return outgoing.for_shim(session, rule, plan, texts, current.rules_digest, now_ms())

    def moved_folders(self, session: Session) -> dict[str, str]:
        """Each folder that its short forms name and that the originals are no longer in, to where they are."""
        outputs = f"{self.home.outputs}{os.sep}"
        return dict.fromkeys(sorted(session.reader(ToolMemory).output_folders - {outputs}), outputs)

    def replacements(self, session: Session, plan: Plan) -> dict[str, str]:
        texts = {}
        for message, _, _, detail in plan.entries:
            if isinstance(detail, Restore):
                if (receipt := self.originals.receipt(detail.of.key)) is None:
                    self.on_failure("receipt.lost", self.originals.lost_receipt())
                if original := self.originals.original(detail.of.receipt.original):
                    short_form = receipt.short_form if receipt else read_text(session, message)
                    texts[message.id] = detail.expand(short_form, original)
                else:
                    texts[message.id] = expanded_from_log(session, message, detail.links)
            elif isinstance(detail, WholeRestore):
                self.on_failure("receipt.lost", self.originals.lost_receipt())
                texts[message.id] = self.originals.original(detail.of.original) or rebuilt_original(session, message)
        return texts
