"""One session's ledger lines, as a function of its log and the journal of its applied plans. No I/O but that journal.

Nothing is booked because the daemon proposed it. Each line is worked out at its own place in the log, so it is the same
whenever that log is read.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import UNSET

from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.costs.tally import Marks
from dshd.router.memory import Outcome
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.saved import AppliedPlan
from dshd.sessions.billing import Billed
from dshd.sessions.calls import Result
from dshd.sessions.session import News, Reader, Session
from dshd.sessions.turns import Message, Said
from dshd.sessions.usage import Usage

VERSION = 1
LEDGER_LABEL = "Ledger: "  # How a note's line on the ledger starts.
REQUEST_KINDS = ("request", "compaction", "cold")  # Lines of these kinds have a file of their own.


class Booking(NamedTuple):
    seq: int | None  # None if it comes from a plan, and not from an event.
    time_ms: int
    kind: str
    tokens: int
    details: Json | Billed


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
        self._balance = self._balance_sent = self._no_longer_saved = 0
        self._uncharged_request: Billed | None = None

    def expect(self, session: Session, seq: int, time_ms: int) -> None:
        # A plan is in the journal before any event that follows it exists. The clock may have stepped back since.
        if not self._event_ms <= time_ms < self._read_ms:
            self._read_plans()
        self._event_ms = time_ms
        while self._plans and self._plans[0].seq <= seq:
            self._apply(session, self._plans.popleft())

    def take(self, session: Session, news: News) -> None:
        if isinstance(news, Billed):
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
        self._plan, model = _plan_under(session, self.last_sent), applied.model or session.model
        if cold := sum(map(self._plan.size_of, self._plan.cold_after(before, session))):
            details = {"model": model, "dropTurns": self.last_sent.drop.to_json()}
            self._items.append(Booking(None, applied.time, "cold", cold, details))
        for message, tokens in self._plan.added_tokens.items():
            if (own := tokens - self._inherited_restored.get(message.id, 0)) > self._restored.get(message.id, 0):
                self._restored[message.id] = own
                self._items.append(Booking(None, applied.time, "reread", own, {"model": model, "restored": message.id}))
        if applied.summary_usage is not UNSET:
            with suppress(ValueError, TypeError):
                usage = Usage.parse(applied.summary_usage)
                spent = {"model": model, "usage": usage.to_json()}
                self._items.append(Booking(None, applied.time, "summary", sum(usage) - usage.cache_read, spent))
        self.has_journal = True
        self._count_no_longer_saved()

    def _count_no_longer_saved(self) -> None:
        """Text that was put back, and what was saved in results that are no longer sent."""
        dropped = sum(gain for message, gain in self._balances if self._plan.takes(message))
        self._no_longer_saved = dropped + sum(self._plan.added_tokens.values())

    def _name_model(self, session: Session) -> None:
        """A note is logged before the first request, which names the model. It costs nothing until then."""
        if session.model:
            self._items += [note._replace(details={**fields, "model": session.model}) for note, fields in self._waiting]
            self._waiting.clear()

    def _on_request(self, session: Session, billed: Billed) -> None:
        self._name_model(session)
        if self._compactions != session.compactions:
            # DSH would have pruned or summarised the originals by now, so their savings are claimed no longer.
            self._compactions = session.compactions
            self._balances = [(message, tokens) for message, tokens in self._balances if tokens < 0 and message.intact]
            self._balance = self._balance_sent = sum(tokens for _, tokens in self._balances)
            self._count_no_longer_saved()
        # The net saving that the request carried in its cached prefix.
        carried = min(self._balance_sent, max(0, self._balance_sent - self._no_longer_saved))
        kind, tokens = ("compaction", 0) if billed.purpose == "compaction" else ("request", carried)
        self._items.append(Booking(billed.seq, billed.time_ms, kind, tokens, billed))
        self._balance_sent, self._uncharged_request = self._balance, billed

    def _on_made_step(self, session: Session, step: Message) -> None:
        """The request that was skipped would have read all that came before the step."""
        details = {"turn": step.turn, "model": session.model, "node": ", ".join(step.made_by)}
        prompt = self._plan.sent_tokens(session) - step.tokens
        self._items.append(Booking(step.seq, step.time_ms, "skipped", prompt, details))
        self._add(session, step, "follow-up", -step.tokens, node=details["node"])

    def take_result(self, session: Session, result: Result, outcome: Outcome) -> None:
        message = result.message
        if result.call.asked_in.made_by:  # Whole, as what shortening took off it is booked as a saving below.
            whole = message.tokens + (sum(outcome.receipt.saved.values()) if outcome.receipt else 0)
            self._add(session, message, "follow-up", -whole, tool=message.kind)
        if receipt := outcome.receipt:
            for kind, tokens in receipt.saved.items():
                node = {"node": receipt.node} if receipt.node else {}
                self._add(session, message, kind, tokens, tool=message.kind, original=receipt.original, **node)
        elif outcome.asked_again and not (result.call.asked_in.made_by or self._plan.hides(outcome.asked_again)):
            # The request that asked again was needless too. Several calls in one request share it.
            wasted, self._uncharged_request = self._uncharged_request, None
            extra = {"contextTokens": wasted.usage.prompt, "outputTokens": wasted.usage.output} if wasted else {}
            self._add(session, message, "reread", -message.tokens, tool=message.kind, **extra)
        elif outcome.was_too_small:
            self._add(session, message, "trim-skip", 0, tool=message.kind)

    def _add(self, session: Session, message: Message, kind: str, gain: int, **details: object) -> None:
        details = {"turn": message.turn, "model": session.model, **details}
        item = Booking(message.seq, message.time_ms, kind, abs(gain), details)
        if kind == "inject" and not session.model:
            self._waiting.append((item, details))
        else:
            self._items.append(item)
        self._balances.append((message, gain))
        self._balance += gain
        self.net_by_turn[message.turn] += gain


def _plan_under(session: Session, rule: Rule) -> Plan:
    """A journal names only the turns that were still in DSH's history, so it cannot tell what was brought back."""
    return make_plan(session, rule, brings_back=False)


def new_lines(session_id: str, items: list[Booking], booked: Marks) -> Iterator[Json]:
    """The lines that one of the ledger's files does not have yet."""
    restored = dict(booked.restored)
    for seq, time_ms, kind, tokens, details in items:
        fields: Json
        if isinstance(details, Billed):
            fields = {"model": details.model, "usage": details.usage.to_json(), "carriedTokens": tokens}
        else:
            fields = {"tokens": tokens, **details}
        if seq is not None:
            fields["seq"], is_new = seq, seq > booked.seq or time_ms > booked.time_ms
        elif kind == "cold":
            is_new = time_ms > booked.cold_ms
        elif kind == "summary":
            is_new = time_ms > booked.summarized_ms
        else:
            fields["tokens"] -= restored.get(fields["restored"], 0)
            if is_new := fields["tokens"] > 0:
                restored[fields["restored"]] = tokens
        if is_new:
            time = datetime.fromtimestamp(time_ms / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            yield {"version": VERSION, "time": time, "sessionId": session_id, "kind": kind, **fields}
