"""What has been spent up to this moment, quickly enough to ask before each request.

It starts from the bill, and from then on reads only the logs that are growing.
"""

import os
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dshd.base.clock import DAY_MS, HOUR_MS, MINUTE_MS, now_ms
from dshd.base.tasks import Background
from dshd.costs.bill import is_logged_too
from dshd.costs.operations import Bills
from dshd.costs.unlogged import UnloggedCall
from dshd.guard.spenders import Spender, Spenders
from dshd.index.digest import Digest, digested_events
from dshd.index.operations import Index
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import entry_in
from dshd.sessions.tail import Tail, UnreadableLogError

FRESH_S = 20  # After this long the bill is read again in the background, for sessions that never asked.
USABLE_S = 120


class Meter:
    def __init__(self, catalog: Catalog, index: Index, bills: Bills, background: Background) -> None:
        self._catalog, self._index, self._bills, self._background = catalog, index, bills, background
        self._spenders = Spenders()
        self._tails: dict[str, Tail[Digest]] = {}  # By the log's location.
        self._read_at: float | None = None
        self._calls: list[UnloggedCall] = []

    async def spenders(self, log: Path | None) -> Spenders:
        """`log` is that of the session in question, which is followed from now on."""
        age_s = USABLE_S if self._read_at is None else time.time() - self._read_at
        if not 0 <= age_s < USABLE_S:
            await self._read_bill()
        elif age_s > FRESH_S:
            self._background.start("meter", self._read_bill)
        if log and str(log) not in self._tails:
            await self._follow([log])
        await self._catch_up()
        return self._spenders

    @property
    def growing_logs(self) -> dict[str, Path]:
        """By session, those that were written in the last hour."""
        return {tail.fold.header.id: tail.path for tail in self._tails.values()}

    async def _read_bill(self) -> None:
        entries, since_ms = await self._catalog.newest_first(), now_ms() - HOUR_MS - MINUTE_MS
        bill, rows = await self._bills.whole(entries), await self._index.indexed(entries)
        lately = {
            entry.location
            for entry, row in zip(entries, rows, strict=True)
            if not isinstance(row, str) and entry.modified_ns // 10**6 > since_ms and row.active_ms > since_ms - DAY_MS
        }
        await self._follow([Path(location) for location in lately - self._tails.keys()])
        idle = {entry.location for entry in entries} - lately
        self._tails = {location: tail for location, tail in self._tails.items() if location not in idle}
        self._spenders, self._calls, self._read_at = Spenders(), [], time.time()
        for payer in bill.payers.values():
            self._spenders.put(Spender(payer.session_id, payer.parent, payer.logged))
        for tail in self._tails.values():
            self._take(tail.fold)

    async def _follow(self, logs: list[Path]) -> None:
        """From where the index has got to."""
        entries = [entry for log in logs if (entry := entry_in(log.parent))]
        for entry, digest in zip(entries, await self._index.digests(entries) if entries else (), strict=True):
            if not isinstance(digest, str) and entry.location not in self._tails:
                self._tails[entry.location] = Tail(entry.path, Digest, (digest.cursor, digest), digested_events)
                self._take(digest)

    async def _catch_up(self) -> None:
        for location, tail in list(self._tails.items()):
            with suppress(OSError, UnreadableLogError):  # What a deleted session spent stays as it was.
                if os.stat(location).st_size != tail.cursor.offset:
                    self._take(await tail.catch_up())
        calls = self._bills.unlogged.current()
        if calls is not self._calls:
            if len(calls) < len(self._calls):  # The user has cleared the record.
                await self._read_bill()
            self._add(calls[len(self._calls) :])
            self._calls = calls

    def _take(self, digest: Digest) -> None:
        header, known = digest.header, self._spenders.get(digest.header.id)
        parent = header.parent if header.is_subagent else None
        self._spenders.put(Spender(header.id, parent, digest.spending.own.spent, digest.by_minute, known.calls))

    def _add(self, calls: Iterable[UnloggedCall]) -> None:
        by_session: defaultdict[str, list[UnloggedCall]] = defaultdict(list)
        for call in calls:
            by_session[call.session_id].append(call)
        for session_id, own in by_session.items():
            known = self._spenders.get(session_id)
            new = [call for call in own if not is_logged_too(call, known.logged)]
            self._spenders.put(Spender(session_id, known.parent, known.logged, known.by_minute, known.calls + new))
