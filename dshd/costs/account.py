"""Turn what a session's log shows into ledger lines. No I/O.

Nothing is booked because the daemon proposed it. A line exists only for an event in the log, and carries that event's
`seq`, which is how it is booked once however often the log is read.
"""

from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from dshd.base.codec import Json
from dshd.base.ranges import Ranges
from dshd.costs.tally import Marks
from dshd.router.memory import Outcome
from dshd.sessions.turns import Billed, Message, Session

VERSION = 1


class Entry(NamedTuple):
    seq: int
    time_ms: int
    kind: str
    tokens: int
    details: Json


def line(session_id: str, time_ms: int, kind: str, **fields: object) -> Json:
    time = datetime.fromtimestamp(time_ms / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return {"version": VERSION, "time": time, "sessionId": session_id, "kind": kind, **fields}


class Bookkeeper:
    def __init__(self, session: Session) -> None:
        self.entries: list[Entry] = []
        self.requests: list[tuple[Billed, int]] = []  # Each with the net saving that it carried in its cached prefix.
        self.net_by_turn: Counter[int] = Counter()
        self._session = session
        self._balances: list[tuple[Message, int]] = []
        self._balance = self._balance_sent = 0
        self._replacements = 0
        self._uncharged_request: Billed | None = None

    def on_request(self, billed: Billed) -> None:
        if self._replacements != self._session.replacements:
            # DSH would have pruned or summarised the originals by now, so their savings are claimed no longer.
            self._replacements = self._session.replacements
            self._balances = [(message, tokens) for message, tokens in self._balances if tokens < 0 and message.intact]
            self._balance = self._balance_sent = sum(tokens for _, tokens in self._balances)
        self.requests.append((billed, 0 if billed.is_compaction else self._balance_sent))
        self._balance_sent, self._uncharged_request = self._balance, billed

    def on_result(self, message: Message, outcome: Outcome) -> None:
        if receipt := outcome.receipt:
            for account, tokens in receipt.saved.items():
                node = {"node": receipt.node} if receipt.node else {}
                self._add(message, account, tokens, tool=message.kind, original=receipt.original, **node)
        elif outcome.is_reread:
            # The request that asked again was needless too. Several calls in one request share it.
            wasted, self._uncharged_request = self._uncharged_request, None
            extra = {"contextTokens": wasted.usage.prompt, "outputTokens": wasted.usage.output} if wasted else {}
            self._add(message, "reread", -message.tokens, tool=message.kind, **extra)
        elif outcome.was_too_small:
            self._add(message, "trim-skip", 0, tool=message.kind)

    def on_note(self, message: Message, *, has_summary: bool) -> None:
        self._add(message, "inject", -message.tokens, **({"hasSummary": True} if has_summary else {}))

    def _add(self, message: Message, kind: str, gain: int, **details: object) -> None:
        details = {"turn": message.turn, "model": self._session.model, **details}
        self.entries.append(Entry(message.seq, message.time_ms, kind, abs(gain), details))
        self._balances.append((message, gain))
        self._balance += gain
        self.net_by_turn[message.turn] += gain

    def balance_in(self, turns: Ranges) -> int:
        """What was saved in these turns, which saves nothing more once they are dropped."""
        return sum(gain for message, gain in self._balances if message.part == "tool" and message.turn in turns)

    def metric_lines(self, booked: Marks) -> list[Json]:
        return [
            line(
                self._session.header.id, entry.time_ms, entry.kind, tokens=entry.tokens, seq=entry.seq, **entry.details
            )
            for entry in self.entries
            if self._is_new(entry, booked)
        ]

    def request_lines(self, booked: Marks, no_longer_saved: int) -> list[Json]:
        return [
            line(
                self._session.header.id,
                billed.time_ms,
                "compaction" if billed.is_compaction else "request",
                seq=billed.seq,
                model=billed.model,
                usage=billed.usage.to_json(),
                carriedTokens=carried and min(carried, max(0, carried - no_longer_saved)),
            )
            for billed, carried in self.requests
            if self._is_new(billed, booked)
        ]

    def _is_new(self, item: Entry | Billed, booked: Marks) -> bool:
        """What a fork inherited is booked to its parent."""
        session = self._session
        past_the_fork_point = session.lineage.inherited_seq >= 0 or not session.header.is_fork
        unbooked = item.seq > booked.seq or item.time_ms > booked.time_ms
        return past_the_fork_point and item.seq > session.lineage.inherited_seq and unbooked
