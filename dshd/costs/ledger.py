"""The three files that the ledger reads, and the only code that writes its two."""

import asyncio
from collections import Counter

from dshd.base.clock import now_ms
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.costs.account import Bookkeeper, line
from dshd.costs.records import Book
from dshd.costs.tally import Amounts, Key
from dshd.scalpel.context import cold_tokens
from dshd.sessions.lineage import Ancestor
from dshd.sessions.turns import Session


class Books:
    def __init__(self, home: Home) -> None:
        self.metrics = Book(home.metrics, home.totals)
        self.requests = Book(home.requests, home.totals)
        self.audit = Book(home.audit, home.totals)
        self._lock = asyncio.Lock()

    async def rows(self) -> list[tuple[Key, Amounts]]:
        async with self._lock:
            return [
                row for book in (self.metrics, self.requests, self.audit) for row in (await book.current()).rows.items()
            ]

    async def settle(self, session_id: str, keeper: Bookkeeper, no_longer_saved: int) -> None:
        """Write what the log has shown since the last time. If that fails, it waits for the next."""
        async with self._lock:
            if keeper.entries:
                booked = (await self.metrics.current()).marks_of(session_id)
                self.metrics.append(keeper.metric_lines(booked))
                keeper.entries.clear()
            if keeper.requests:
                booked = (await self.requests.current()).marks_of(session_id)
                self.requests.append(keeper.request_lines(booked, no_longer_saved))
                keeper.requests.clear()

    async def book_restores(
        self, session: Session, ancestors: list[Ancestor], tokens_by_message: dict[str, int]
    ) -> None:
        async with self._lock:
            tally, booked = await self.metrics.current(), Counter[str]()
            for session_id in (session.header.id, *dict(ancestors)):  # A fork inherits what its ancestors paid for.
                booked.update(tally.marks_of(session_id).restored)
            self.metrics.append(
                [
                    line(session.header.id, now_ms(), "reread", tokens=more, model=session.model, restored=message_id)
                    for message_id, tokens in tokens_by_message.items()
                    if (more := tokens - booked.get(message_id, 0)) > 0
                ]
            )

    async def last_applied(self, session: Session, ancestors: list[Ancestor]) -> Ranges:
        """The drops that the session's last request was sent under. A new fork carries on from its parent."""
        async with self._lock:
            return await self._last_applied(session, ancestors)

    async def _last_applied(self, session: Session, ancestors: list[Ancestor]) -> Ranges:
        tally = await self.requests.current()
        own = tally.marks_of(session.header.id).dropped
        if own is None and ancestors:
            return Ranges.of(tally.marks_of(ancestors[0].session_id).dropped or ()).up_to(ancestors[0].shared_turns)
        return Ranges.of(own or ())

    async def book_rule_change(self, session: Session, ancestors: list[Ancestor], dropped: Ranges) -> None:
        """Charge for the prefix that went cold, if this request's drops differ from the last one's."""
        async with self._lock:
            if (before := await self._last_applied(session, ancestors)) != dropped:
                fields = {
                    "tokens": cold_tokens(session, before, dropped, {}),  # Restored text is booked as `reread`.
                    "model": session.model,
                    "dropTurns": dropped.to_json(),
                }
                self.requests.append([line(session.header.id, now_ms(), "cold", **fields)])

    async def last_summary_ms(self) -> int:
        async with self._lock:
            return max((marks.summary_ms for marks in (await self.metrics.current()).marks.values()), default=0)

    async def rotate(self) -> None:
        async with self._lock:
            for book in (self.metrics, self.requests, self.audit):
                await book.rotate()
