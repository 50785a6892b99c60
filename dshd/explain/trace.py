"""Fold a log into a row for each request. No I/O."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dshd.base.tokens import estimate
from dshd.costs.prices import cost_of
from dshd.explain.causes import Changes
from dshd.explain.messages import BilledCall, Cause, Cold, RequestRow, ToolCost
from dshd.explain.parts import Contents, scaled
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.saved import AppliedPlan
from dshd.sessions.billing import BILLING_EVENTS, Billing
from dshd.sessions.events import AssistantMessage, Event, FailedAttempt, ImagesOffloaded, SideCall, parser_of
from dshd.sessions.session import Session
from dshd.sessions.turns import Message
from dshd.sessions.usage import Usage
from dshd.store.settings import Price

CACHE_BLOCK = 64  # A hit is rounded down to this many tokens.
NOTICEABLE = 512  # With nothing in the log to explain it, a smaller miss is taken for a coarser rounding.

traced_events = parser_of(*Session.HANDLERS, *BILLING_EVENTS, ImagesOffloaded)
PriceAt = Callable[[int, str], Price | None]


class Last(NamedTuple):
    """The latest request that has usage."""

    seq: int
    time_ms: int
    model: str
    prompt: int


class Trace:
    def __init__(self, session: Session, inherited: Rule, journal: Iterable[AppliedPlan], price_at: PriceAt) -> None:
        self.session = session
        self.requests: list[RequestRow] = []
        self.other_calls: list[BilledCall] = []
        self.tools: dict[str, ToolCost] = {}
        self._inherited, self._journal, self._price_at = inherited, deque(journal), price_at
        self._billing, self._changes, self._contents = Billing(), Changes(), Contents()
        self._rule, self._plan = Rule(), Plan()
        self._counted_as = self._last_as = (0, self._rule)
        self._last = Last(0, 0, "", 0)
        self._reports_cache = False

    def apply(self, event: Event, frame: int) -> None:
        seq, time_ms, session = event.seq, event.time_ms, self.session
        while self._journal and self._journal[0].seq <= seq:
            before, self._rule = self._rule, self._journal.popleft().rule
            self._changes.note_rule(before, self._rule)
        self._changes.note(event)
        session.apply(event, frame)
        billed = self._billing.apply(event)
        if billed and billed.revises and self.other_calls and self.other_calls[-1].purpose == "attempt":
            self.other_calls.pop()
        if isinstance(event, AssistantMessage):
            self._contents.note_answer(session.surface[-1], event.content)
            if not session.surface[-1].made_by:
                self._on_request(event)
        elif billed and isinstance(event, FailedAttempt | SideCall):
            purpose = "attempt" if billed.purpose == "main" else billed.purpose
            self.other_calls.append(BilledCall(*self._call(seq, time_ms, purpose, billed.model, event.usage)))
        if seq == session.lineage.inherited_seq:  # All so far is the parent's to pay.
            self.requests, self.other_calls, self.tools, self._rule = [], [], {}, self._inherited

    def _call(
        self, seq: int, time_ms: int, purpose: str, model: str, usage: Usage | None
    ) -> tuple[int, int, int, str, str, dict[str, int] | None, float | None]:
        price = self._price_at(time_ms, model)
        cost = cost_of(usage, price) if usage and price else None
        return seq, self.session.last_turn.number, time_ms, purpose, model, usage.to_json() if usage else None, cost

    def _on_request(self, reply: AssistantMessage) -> None:
        seq, time_ms = reply.seq, reply.time_ms
        session, contents, usage, last = self.session, self._contents, reply.usage, self._last
        state = (session.replacements, self._rule)
        if self._counted_as != state:
            self._counted_as, self._plan = state, make_plan(session, self._rule)
            contents.start_over()
        counted = contents.count(session.surface, len(session.surface) - 1, self._plan)
        new = [message for message in counted if message.part != "standing" and message.seq >= last.seq]
        estimates = contents.parts + Counter(tools=session.schema_tokens)
        estimates["system"] += estimate(self._changes.header.system or "")
        if not (usage and usage.prompt):
            parts = scaled(estimates, estimates.total())
            self.requests.append(RequestRow(*self._call(seq, time_ms, "main", session.model, usage), parts, None))
            return
        if not session.schema_tokens:  # What the log does not show came before the messages.
            estimates["system"] += max(0, usage.prompt - estimates.total())
        scale, price = usage.prompt / max(1, estimates.total()), self._price_at(time_ms, session.model)
        new_tokens = round(scale * sum(map(self._plan.tokens_of, new)))
        self._reports_cache |= bool(usage.cache_read) or "cacheReadTokens" in reply.usage_fields
        why, cold = self._changes.take(last.model, session.model, time_ms - last.time_ms), None
        if last.prompt and self._reports_cache:
            still_sent = last.prompt if state == self._last_as else usage.prompt - new_tokens
            cold = _cold(usage, last.prompt, still_sent, why, price)
        self._charge_tools(new, new_tokens, scale, usage, price)
        self._last, self._last_as = Last(seq, time_ms, session.model, usage.prompt), state
        call = self._call(seq, time_ms, "main", session.model, usage)
        self.requests.append(RequestRow(*call, scaled(estimates, usage.prompt), cold))

    def _charge_tools(
        self, new: list[Message], new_tokens: int, scale: float, usage: Usage, price: Price | None
    ) -> None:
        """New results are misses. The others share what the rest of the prompt cost."""
        fresh: Counter[str] = Counter()
        for message in new:
            if message.part == "tool":
                fresh[message.kind] += self._plan.tokens_of(message)
                self.tools.setdefault(message.kind, ToolCost(message.kind)).calls += 1
        new_missed = min(new_tokens, usage.missed)
        for name, tokens in self._contents.by_tool.items():
            tool = self.tools.setdefault(name, ToolCost(name))
            tool.tokens += round(tokens * scale)
            if price:
                missed = fresh[name] * scale * new_missed / max(1, new_tokens)
                rest = cost_of(Usage(usage.missed - new_missed, usage.cache_read), price) / max(
                    1, usage.prompt - new_missed
                )
                tool.cost = (tool.cost or 0) + missed * price.cache_miss / 1e6 + (tokens * scale - missed) * rest


def _cold(usage: Usage, sent: int, still_sent: int, why: tuple[Cause, str], price: Price | None) -> Cold | None:
    """`sent` is the size of the request before, and `still_sent` about how much of that this one holds."""
    tokens = min(sent, still_sent, usage.prompt) - usage.cache_read
    least = max(CACHE_BLOCK, min(NOTICEABLE, sent // 2)) if why[0] in ("idle", "unknown") else CACHE_BLOCK
    if tokens <= 0 or sent - usage.cache_read < least:
        return None
    return Cold(tokens, *why, cost_of(Usage(tokens, -tokens), price) if price else None)
