"""`dshd ab`: run logged results through the live router, as if dshd had been there. No tool runs, nothing is stored."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

from dshd.base.tokens import estimate
from dshd.costs.caches import cache_of
from dshd.costs.prices import Pricer
from dshd.costs.whatif import Saving, usage_with
from dshd.router.fold.cache import ToolCache
from dshd.router.lines import is_short_form
from dshd.router.memory import ToolMemory
from dshd.router.pipeline import Arrival
from dshd.router.router import Router
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.sweep.rehearsal import Sweeper
from dshd.sessions.billing import Billed, Billing
from dshd.sessions.calls import Call
from dshd.sessions.content import is_only_text
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import AssistantMessage, Event, ToolResult
from dshd.sessions.header import Header
from dshd.sessions.lineage import Lineage
from dshd.sessions.session import Session
from dshd.sessions.tail import Tail
from dshd.sessions.turns import Message
from dshd.sessions.usage import Usage


@dataclass(frozen=True, slots=True)
class Replayed:
    """A result that would have been shortened."""

    session_id: str
    call_id: str
    text: str  # What the model would have received.


@dataclass
class Totals:
    calls: int = 0
    changed: int = 0
    already_shortened: int = 0
    tokens_before: int = 0
    tokens_after: int = 0
    restored_tokens: int = 0
    sweeps: int = 0
    swept_items: int = 0
    sent_tokens: int = 0  # Summed over requests, and only under a ceiling.
    unswept_tokens: int = 0  # What would have been sent had nothing been swept.
    cost_before: float = 0.0
    cost_after: float = 0.0
    unpriced_models: set[str] = field(default_factory=set)
    accounts: Counter[str] = field(default_factory=Counter)
    saved_by_tool: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Totals") -> None:
        for name, value in vars(other).items():
            if isinstance(value, set | Counter):
                getattr(self, name).update(value)
            else:
                setattr(self, name, getattr(self, name) + value)


class _Events:
    """A fold that only collects, so that the replay can await between events."""

    def __init__(self, header: Header, _cursor: Cursor) -> None:
        self.header = header
        self._waiting: list[Event] = []

    def apply(self, event: Event, frame: int) -> None:
        self._waiting.append(event)

    def take(self) -> list[Event]:
        events, self._waiting = self._waiting, []
        return events


class Logged(NamedTuple):
    header: Header
    cursor: Cursor
    inherited_seq: int
    events: Iterator[Event]


async def events_in(path: Path) -> Logged:
    tail, inherited_seq = Tail(path, _Events), -1
    if tail.fold.header.is_fork:
        inherited_seq = (await Tail(path, lambda header, _: Lineage(header)).catch_up()).inherited_seq

    def events() -> Iterator[Event]:
        more = True
        while more:
            more = tail.step()
            yield from tail.fold.take()

    return Logged(tail.fold.header, tail.cursor, inherited_seq, events())


class Player:
    def __init__(self, header: Header, cursor: Cursor, router: Router, pricer: Pricer, sweeper: Sweeper | None) -> None:
        self._router, self._pricer, self._sweeper = router, pricer, sweeper
        self._billing, self._sent_before = Billing(), 0
        self._last_costs = 0.0, 0.0
        self._saved: dict[str, int] = {}  # By shortening, in each message.
        self._shortened = self._cut = self._new = self._cold = 0  # The parts of the next request's saving.
        self._memory = ToolMemory(router.originals.receipt, ToolCache(WeakSet()))
        self._session = Session(header, cursor, readers=[self._memory])
        self._plan, self._no_cuts, self._rule = Plan(), Plan(), Rule()
        self._restored: dict[Message, int] = {}
        self._replacements = 0

    async def play(self, event: Event, totals: Totals) -> Replayed | None:
        replayed = None
        if isinstance(event, AssistantMessage):
            self._before_request(event.seq, event.time_ms, totals)
        if billed := self._billing.apply(event):
            self._price(billed, totals)
            if isinstance(event, AssistantMessage) and billed.usage.prompt:
                # The session measures its messages by how the prompt grew, and they are the shortened ones here.
                event = event.with_usage(Usage(max(0, billed.usage.prompt - self._shortened)))
        if isinstance(event, ToolResult) and event.is_appended and event.call_id in self._session.open_calls:
            replayed = await self._route(self._session.open_calls[event.call_id], event, totals)
            event = event.with_text(replayed.text) if replayed else event
        self._session.apply(event, 0)
        if self._sweeper:
            self._sweeper.note(event)
        return replayed

    async def _route(self, call: Call, result: ToolResult, totals: Totals) -> Replayed | None:
        session, text = self._session, result.text
        tokens = estimate(text)
        totals.calls += 1
        totals.tokens_before += tokens
        proposal = None
        if is_short_form(text):
            totals.already_shortened += 1
        elif not result.failed and is_only_text(result.content):
            exit_code, is_hidden = call.exit_code(text), self._plan.hides
            arrival = Arrival(call, text, exit_code, session.id, session.folders, self._memory, is_hidden)
            proposal = await self._router.route(arrival)
        if proposal:
            if self._sweeper and proposal.receipt.links:
                self._sweeper.originals[proposal.receipt.original] = text
            text, saved = proposal.text, sum(proposal.receipt.saved.values())
            tokens -= saved
            self._saved[result.message_id] = saved
            self._shortened += saved
            self._new += saved
            totals.changed += 1
            totals.accounts.update(proposal.receipt.saved)
            totals.saved_by_tool[call.tool] += saved
        totals.tokens_after += tokens
        return Replayed(session.id, call.id, text) if proposal else None

    def _price(self, billed: Billed, totals: Totals) -> None:
        if self._billing.replaced:
            totals.cost_before -= self._last_costs[0]
            totals.cost_after -= self._last_costs[1]
        before = after = billed.usage
        if billed.purpose == "main" and before.prompt:
            saving = Saving(self._shortened + self._cut - self._new, self._new, self._cold)
            after, self._sent_before = usage_with(saving, before, self._sent_before), before.prompt
            self._new = self._cold = 0
        cost_before, cost_after = (self._pricer.cost(billed.model, billed.time_ms, usage) for usage in (before, after))
        if cost_before is None:
            totals.unpriced_models.add(billed.model.label)
        totals.cost_before += cost_before or 0.0
        totals.cost_after += cost_after or 0.0
        if billed.purpose == "main":
            self._last_costs = cost_before or 0.0, cost_after or 0.0

    def _before_request(self, seq: int, time_ms: int, totals: Totals) -> None:
        session, sweeper, last = self._session, self._sweeper, self._billing.latest
        if session.replacements != self._replacements:
            self._replacements = session.replacements
            self._shortened = sum(self._saved.get(message.id, 0) for message in session.surface if message.intact)
            self._plan_anew(seq, totals)
        if sweeper:
            is_cold = last is not None and time_ms - last.time_ms >= cache_of(last.model).gone_ms
            if items := sweeper.due(session, self._rule, self._plan, is_cold=is_cold):
                self._rule |= Rule(swept=items)
                totals.sweeps, totals.swept_items = totals.sweeps + 1, totals.swept_items + len(items)
                before = self._plan
                self._plan_anew(seq, totals)
                self._cold = sum(map(self._plan.tokens_of, self._plan.cold_after(before, session)))
            totals.sent_tokens += self._plan.sent_tokens(session)
            totals.unswept_tokens += self._no_cuts.sent_tokens(session)

    def _plan_anew(self, seq: int, totals: Totals) -> None:
        self._plan = make_plan(self._session, self._rule)
        self._cut = self._no_cuts.sent_tokens(self._session) - self._plan.sent_tokens(self._session)
        if self._sweeper:
            self._sweeper.report(self._session, self._plan, seq)
        for message, tokens in self._plan.added_tokens.items():
            totals.restored_tokens += max(0, tokens - self._restored.get(message, 0))
        self._restored |= self._plan.added_tokens
