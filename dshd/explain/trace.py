"""Fold a log into a row for each request. No I/O."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from dshd.base.money import Rates
from dshd.base.tokens import estimate
from dshd.costs.caches import cache_of, was_cold_anyway
from dshd.costs.messages import Money
from dshd.costs.prices import Pricer
from dshd.costs.standing import Standing, StandingSpan
from dshd.explain.causes import Changes, Why
from dshd.explain.messages import BilledCall, Cold, RequestRow, ToolCost
from dshd.explain.parts import Contents, scaled
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.saved import AppliedPlan
from dshd.sessions.billing import BILLING_EVENTS, Billed, Billing
from dshd.sessions.events import (
    AssistantMessage,
    Event,
    FailedAttempt,
    ImagesOffloaded,
    InnerCall,
    PruningAnnounced,
    SideCall,
    ToolResult,
    parser_of,
)
from dshd.sessions.session import Session
from dshd.sessions.turns import Message
from dshd.sessions.usage import Model, Usage

LEAST_COLD = 64  # Sizes are estimates, so a smaller miss says nothing.
NOTICEABLE = 512  # With nothing in the log to explain it, a smaller miss is taken for a coarser rounding.

traced_events = parser_of(*Session.HANDLERS, *BILLING_EVENTS, ImagesOffloaded, PruningAnnounced)


class Priced(NamedTuple):
    """A request that has a price, with what its row does not show."""

    row: RequestRow
    model: Model
    usage: Usage
    rates: Rates
    standing: StandingSpan
    reasoning_tokens: int  # Of its output.
    largest_new: Message | None
    removed_tokens: int  # Of the last request, what this one no longer holds.
    pause_ms: int


class Trace:
    def __init__(self, session: Session, inherited: Rule, journal: Sequence[AppliedPlan], pricer: Pricer) -> None:
        self.session = session
        self.requests: list[RequestRow] = []
        self.priced: list[Priced] = []
        self.other_calls: list[BilledCall] = []
        self.model_ms: Counter[int] = Counter()  # By turn, as is the next.
        self.tools_ms: Counter[int] = Counter()
        self.tools: dict[str, ToolCost] = {}
        self._inherited, self._journal, self._pricer = inherited, deque(journal), pricer
        self._billing, self._changes, self._contents = Billing(), Changes(), Contents()
        self._rule, self._plan = Rule(), Plan()
        self._counted_as = self._last_as = (0, self._rule)
        self._last = Billed(0, 0, Model(), Usage())  # The latest request that has usage.
        self._last_plan = Plan()
        self._reports_cache = False
        self._last_event_ms, self._last_seq = 0, -1
        self._known_plans = journal

    def goes_on_with(self, journal: Sequence[AppliedPlan]) -> bool:
        """Takes in the journal's new lines. False if it has changed in a way that concerns what is traced already."""
        known, new = journal[: len(self._known_plans)], journal[len(self._known_plans) :]
        if known != self._known_plans or any(plan.seq <= self._last_seq for plan in new):
            return False
        self._journal += new
        self._known_plans = journal
        return True

    def apply(self, event: Event, frame: int) -> None:
        seq, time_ms, session = event.seq, event.time_ms, self.session
        self._last_seq = seq
        while self._journal and self._journal[0].seq <= seq:
            before, self._rule = self._rule, self._journal.popleft().rule
            self._changes.note_rule(before, self._rule)
        self._changes.note(event)
        session.apply(event, frame)
        self._add_time(event)
        billed = self._billing.apply(event)
        if replaced := self._billing.replaced:
            self.other_calls = [call for call in self.other_calls if call.seq != replaced.seq]
        if isinstance(event, AssistantMessage):
            self._contents.note_answer(session.surface[-1], event.content)
            if not session.surface[-1].made_by:
                self._on_request(event)
        elif billed and isinstance(event, FailedAttempt | SideCall):
            purpose = "attempt" if billed.purpose == "main" else billed.purpose
            self.other_calls.append(BilledCall(*self._call(seq, time_ms, purpose, billed.model, event.usage)))
        if seq == session.lineage.inherited_seq:  # All so far is the parent's to pay.
            self.requests, self.priced, self.other_calls, self.tools, self._rule = [], [], [], {}, self._inherited

    def _add_time(self, event: Event) -> None:
        """A reply or a result is logged when it is whole, so the time since the last event went to making it."""
        if isinstance(event, SideCall) and event.PURPOSE != "compaction":
            return  # These run beside the turn.
        elapsed, self._last_event_ms = max(0, event.time_ms - self._last_event_ms), event.time_ms
        if isinstance(event, AssistantMessage | FailedAttempt | SideCall):
            self.model_ms[self.session.last_turn.number] += elapsed
        elif isinstance(event, InnerCall) or (isinstance(event, ToolResult) and event.is_appended):
            self.tools_ms[self.session.last_turn.number] += elapsed

    def _call(
        self, seq: int, time_ms: int, purpose: str, model: Model, usage: Usage | None
    ) -> tuple[int, int, int, str, str, dict[str, int] | None, float | None]:
        cost, tokens = (self._pricer.cost(model, time_ms, usage), usage.to_json()) if usage else (None, None)
        return seq, self.session.last_turn.number, time_ms, purpose, model.label, tokens, cost

    def _on_request(self, reply: AssistantMessage) -> None:
        seq, time_ms = reply.seq, reply.time_ms
        session, contents, usage, last = self.session, self._contents, reply.usage, self._last
        state = (session.replacements, self._rule)
        if self._counted_as != state:
            self._counted_as, self._plan = state, make_plan(session, self._rule)
            contents.start_over()
        counted = contents.count(session.surface, len(session.surface) - 1, self._plan)
        new = [message for message in counted if message.part != "standing" and message.seq >= last.seq]
        estimates = contents.parts | {"tools": session.schema_tokens}
        estimates["system"] += estimate(self._changes.header.system or "")
        if not (usage and usage.prompt):
            parts = scaled(estimates, sum(estimates.values()))
            self.requests.append(
                RequestRow(*self._call(seq, time_ms, "main", session.model, usage), parts=parts, cold=None)
            )
            return
        if not session.schema_tokens:  # What the log does not show came before the messages.
            estimates["system"] += max(0, usage.prompt - sum(estimates.values()))
        scale, rates = (
            usage.prompt / max(1, sum(estimates.values())),
            self._pricer.rates(session.model, time_ms, usage.prompt),
        )
        new_tokens = round(scale * sum(map(self._plan.tokens_of, new)))
        self._reports_cache |= bool(usage.cache_read) or "cacheReadTokens" in reply.usage_fields
        billed, cold = Billed(seq, time_ms, session.model, usage), None
        if self._rule != self._last_as[1] and was_cold_anyway(billed, last, self._last_plan, self._plan, session):
            self._changes.acquit_cuts()
        why = self._changes.take(last.model, session.model, time_ms - last.time_ms)
        still_sent = last.usage.prompt if state == self._last_as else usage.prompt - new_tokens
        if last.usage.prompt and self._reports_cache:
            cold = _cold(billed, last.usage.prompt, still_sent, why, rates)
        self._charge_tools(new, new_tokens, scale, usage, rates)
        self._last, self._last_as, self._last_plan = billed, state, self._plan
        call = self._call(seq, time_ms, "main", session.model, usage)
        row = RequestRow(*call, parts=scaled(estimates, usage.prompt), cold=cold)
        self.requests.append(row)
        if rates:
            cost, hits, output = rates.cost(usage), usage.cache_read * rates.hit, usage.output * rates.output
            row.split, row.peak_added = Money(hits, cost - hits - output, output, 0.0), cost * rates.peak_share
            unsent = (message for message in new if message.part != "answer")
            priced = Priced(
                row,
                session.model,
                usage,
                rates,
                standing=session.reader(Standing).span,
                reasoning_tokens=reply.reasoning_tokens or round(usage.output * session.surface[-1].reasoning_share),
                largest_new=max(unsent, key=self._plan.tokens_of, default=None),
                removed_tokens=max(0, last.usage.prompt - still_sent),
                pause_ms=time_ms - last.time_ms,
            )
            self.priced.append(priced)

    def _charge_tools(
        self, new: list[Message], new_tokens: int, scale: float, usage: Usage, rates: Rates | None
    ) -> None:
        """New results are misses. The others share what the rest of the prompt cost."""
        fresh: defaultdict[str, int] = defaultdict(int)
        for message in new:
            if message.part == "tool":
                fresh[message.kind] += self._plan.tokens_of(message)
                self._tool(message.kind).calls += 1
        new_missed = min(new_tokens, usage.missed)
        a_miss = rates.cost((usage.input, 0, usage.cache_write, 0)) / max(1, usage.missed) if rates else 0.0
        rest = (usage.missed - new_missed) * a_miss + usage.cache_read * rates.hit if rates else 0.0
        new_tokens, old_tokens = max(1, new_tokens), max(1, usage.prompt - new_missed)
        for name, tokens in self._contents.by_tool.items():
            tool = self._tool(name)
            tool.tokens += round(tokens * scale)
            if rates:
                missed = fresh[name] * scale * new_missed / new_tokens
                tool.cost = (tool.cost or 0) + missed * a_miss + (tokens * scale - missed) / old_tokens * rest

    def _tool(self, name: str) -> ToolCost:
        return self.tools.get(name) or self.tools.setdefault(name, ToolCost(name))


def _cold(request: Billed, sent: int, still_sent: int, why: Why, rates: Rates | None) -> Cold | None:
    """`sent` is the size of the request before, and `still_sent` about how much of that this one holds."""
    usage, block = request.usage, max(LEAST_COLD, cache_of(request.model).block_tokens)
    tokens = min(sent, still_sent, usage.prompt) - usage.cache_read
    least = max(block, min(NOTICEABLE, sent // 2)) if why.cause in ("idle", "unknown") else block
    if tokens <= 0 or sent - usage.cache_read < least:
        return None
    return Cold(tokens, why.cause, why.detail, tokens * rates.cold if rates else None, why.by)
