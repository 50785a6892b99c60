"""One session's ledger lines, as a function of its log and the journal of its applied plans. No I/O but that journal.

Nothing is booked because the daemon proposed it. Each line is worked out at its own place in the log, so it is the same
whenever that log is read.
"""

from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from msgspec import UNSET

from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.costs.caches import cache_of, warm_share, was_cold_anyway
from dshd.costs.lines import Booking, Sent, fields_of
from dshd.router.memory import Outcome
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.saved import AppliedPlan
from dshd.sessions.billing import Billed
from dshd.sessions.calls import Result
from dshd.sessions.session import News, Reader, Session
from dshd.sessions.turns import Message, Said
from dshd.sessions.usage import Usage

LEDGER_LABEL = "Ledger: "  # How a note's line on the ledger starts.


class Cut(NamedTuple):
    """A change of plan that no request has shown the price of yet."""

    before: Plan
    time_ms: int
    put_back_tokens: int  # They are charged as such.


class Account(Reader):
    def __init__(self, read_journal: Callable[[], list[AppliedPlan]], inherited: Rule) -> None:
        """`inherited` is what a fork's parent was last sent under: the fork carries on from there for nothing."""
        self.net_by_turn: Counter[int] = Counter()
        self.last_sent = inherited
        self.has_journal = False
        self._read_journal = read_journal
        self._read_ms = self._event_ms = self._plans_read = self._forgotten = self._compactions = 0
        self._plans: deque[AppliedPlan] = deque()
        self._plan = Plan()
        self._restored: dict[str, int] = {}  # The most that each result has had put back.
        self._inherited_restored: dict[str, int] = {}
        self._items: list[Booking] = []
        self._waiting: list[tuple[Booking, Json]] = []
        self._balances: list[tuple[Message, int]] = []
        self._balance = self._balance_sent = self._put_back = 0
        self._had_comeback = False
        self._uncharged_request: Billed | None = None
        self._last_request: Billed | None = None
        self._replacements = self._dropped = 0
        self._cut: Cut | None = None

    def expect(self, session: Session, seq: int, time_ms: int) -> None:
        # A plan is in the journal before any event that follows it exists. The clock may have stepped back since.
        if not self._event_ms <= time_ms < self._read_ms:
            self._read_plans()
        self._event_ms = time_ms
        while self._plans and self._plans[0].seq <= seq:
            self._apply(session, self._plans.popleft())

    def take(self, session: Session, news: News) -> None:
        if isinstance(news, Billed) and not session.billing.replaced:
            self._on_request(session, news)
        elif isinstance(news, Said) and news.message.made_by:
            self._on_made_step(session, news.message)
        elif isinstance(news, Said) and news.message.kind == "dshd":
            summary = {"hasSummary": True} if f"\n{LEDGER_LABEL}" in news.text else {}
            self._add(session, news.message, "inject", -news.message.tokens, **summary)

    def catch_up(self, session: Session) -> None:
        """At the log's end: take in the plans that no event has followed yet."""
        self._read_plans()
        while self._plans:
            self._apply(session, self._plans.popleft())

    def unbooked(self, session: Session) -> tuple[list[Booking], int]:
        """What may not be booked yet, and the mark to give `forget`."""
        self.catch_up(session)
        if session.header.is_fork and session.lineage.inherited_seq < 0:
            return [], 0
        # What a fork inherited is booked to its parent.
        self._name_model(session)
        own = [item for item in self._items if item.seq is None or item.seq > session.lineage.inherited_seq]
        return own, self._forgotten + len(self._items)

    def forget(self, mark: int) -> None:
        del self._items[: max(0, mark - self._forgotten)]
        self._forgotten = max(mark, self._forgotten)

    def _read_plans(self) -> None:
        self._read_ms, journal = now_ms(), self._read_journal()
        self._plans += journal[self._plans_read :]
        self._plans_read = len(journal)

    def _apply(self, session: Session, applied: AppliedPlan) -> None:
        before, self.last_sent = _plan_under(session, self.last_sent), applied.rule
        if session.header.is_fork and not self.has_journal:
            self._inherited_restored = {message.id: tokens for message, tokens in before.added_tokens.items()}
        self._plan, put_back = _plan_under(session, self.last_sent), 0
        model = fields_of(session.model._replace(name=applied.model or session.model.name))
        for message, tokens in self._plan.added_tokens.items():
            own, booked = tokens - self._inherited_restored.get(message.id, 0), self._restored.get(message.id, 0)
            if own > booked:
                self._restored[message.id] = own
                put_back += own - booked
                self._items.append(Booking(None, applied.time, "reread", own, {**model, "restored": message.id}))
        if self._cut:
            self._cut = Cut(self._cut.before, applied.time, self._cut.put_back_tokens + put_back)
        elif (
            self._plan.first_change(before, session) < len(session.surface)
            or applied.had_comeback != self._had_comeback
        ):
            self._cut = Cut(before, applied.time, put_back)
        if applied.summary_usage is not UNSET:
            with suppress(ValueError, TypeError):
                usage = Usage.parse(applied.summary_usage)
                spent = {**model, "usage": usage.to_json()}
                self._items.append(Booking(None, applied.time, "summary", sum(usage) - usage.cache_read, spent))
        self.has_journal, self._had_comeback = True, applied.had_comeback
        self._count_cuts()

    def _count_cuts(self) -> None:
        plan = self._plan
        cut = [message for message in {*plan.left_out, *plan.put_away} if not message.compacted]
        self._dropped = sum(message.tokens - plan.size_of(message) for message in cut)
        self._put_back = sum(plan.added_tokens.values())

    def _name_model(self, session: Session) -> None:
        """A note is logged before the first request, which names the model. It costs nothing until then."""
        if self._waiting and session.model.name:
            model = fields_of(session.model)
            self._items += [note._replace(details=fields | model) for note, fields in self._waiting]
            self._waiting.clear()

    def _on_request(self, session: Session, billed: Billed) -> None:
        self._name_model(session)
        if self._compactions != session.compactions:
            # DSH would have pruned or summarised the originals by now, so their savings are claimed no longer.
            self._compactions = session.compactions
            self._balances = [(message, tokens) for message, tokens in self._balances if tokens < 0 and message.intact]
            self._balance = self._balance_sent = sum(tokens for _, tokens in self._balances)
            self._count_cuts()
        if billed.purpose != "main":
            self._items.append(Booking(billed.seq, billed.time_ms, "compaction", 0, Sent(billed, 0.0, 0)))
            return
        warm = self._charge_cut(session, billed, self._cut) if self._cut else warm_share(billed, self._last_request)
        # The net saving in the text that earlier requests had sent.
        carried = min(self._balance_sent, max(0, self._balance_sent - self._put_back))
        self._items.append(
            Booking(billed.seq, billed.time_ms, "request", carried, Sent(billed, 1 - warm, self._dropped))
        )
        self._balance_sent, self._replacements, self._cut = self._balance, session.replacements, None
        self._last_request = self._uncharged_request = billed

    def _charge_cut(self, session: Session, billed: Billed, cut: Cut) -> float:
        """A cut pays for the old text that missed the cache because of it. Gives the share that would have hit."""
        last, usage = self._last_request, billed.usage
        if last is None or not session.has_had_hits or self._replacements != session.replacements:
            return usage.cache_read / max(1, usage.prompt)
        if was_cold_anyway(billed, last, cut.before, self._plan, session):
            return 0.0
        since_last = takewhile(lambda message: message.seq > last.seq, reversed(session.surface))
        new = sum(self._plan.size_of(message) for message in since_last if message.seq != billed.seq)
        cold = usage.missed - new - cut.put_back_tokens
        if cold > cache_of(billed.model).block_tokens:
            details = {**fields_of(billed.model), "dropTurns": self.last_sent.drop.to_json()}
            self._items.append(Booking(None, cut.time_ms, "cold", cold, details))
        return 1.0

    def _on_made_step(self, session: Session, step: Message) -> None:
        """The request that was skipped would have read all that came before the step."""
        details = {"turn": step.turn, **fields_of(session.model), "node": ", ".join(step.made_by)}
        prompt = self._plan.sent_tokens(session) - step.tokens
        self._items.append(Booking(step.seq, step.time_ms, "skipped", prompt, details))
        self._add(session, step, "follow-up", -step.tokens, node=details["node"])

    def take_result(self, session: Session, result: Result, outcome: Outcome) -> None:
        message, receipt = result.message, outcome.receipt
        saved = {kind: round(tokens * session.token_scale) for kind, tokens in receipt.saved.items()} if receipt else {}
        if result.call.asked_in.made_by:  # Whole, as what shortening took off it is booked as a saving below.
            self._add(session, message, "follow-up", -message.tokens - sum(saved.values()), tool=message.kind)
        if receipt:
            for kind, tokens in saved.items():
                node = {"node": receipt.node} if receipt.node else {}
                self._add(session, message, kind, tokens, tool=message.kind, original=receipt.original, **node)
        elif outcome.asked_again and not (result.call.asked_in.made_by or self._plan.hides(outcome.asked_again)):
            self._on_asking_again(session, message, opens_original=outcome.asked_again is message)

    def _on_asking_again(self, session: Session, message: Message, *, opens_original: bool) -> None:
        """Only dshd has originals to open. A call that is made again may be one that DSH alone would have run too."""
        wasted, self._uncharged_request = self._uncharged_request, None  # Several calls in one request share it.
        extra = {"contextTokens": wasted.usage.prompt, "outputTokens": wasted.usage.output} if wasted else {}
        if opens_original:
            self._add(session, message, "reread", -message.tokens, tool=message.kind, **extra)
        else:
            details = {"turn": message.turn, **fields_of(session.model), "tool": message.kind, **extra}
            self._items.append(Booking(message.seq, message.time_ms, "asked-again", message.tokens, details))

    def _add(self, session: Session, message: Message, kind: str, gain: int, **details: object) -> None:
        details = {"turn": message.turn, **fields_of(session.model), **details}
        item = Booking(message.seq, message.time_ms, kind, abs(gain), details)
        if kind == "inject" and not session.model.name:
            self._waiting.append((item, details))
        else:
            self._items.append(item)
        self._balances.append((message, gain))
        self._balance += gain
        self.net_by_turn[message.turn] += gain


def _plan_under(session: Session, rule: Rule) -> Plan:
    """A journal names only the turns that were still in DSH's history, so it cannot tell what was brought back."""
    return make_plan(session, rule, brings_back=False)
