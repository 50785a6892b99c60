"""Traces logs. The one that was explained last is kept for a while, as the panel asks again whenever it grows."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple
from weakref import WeakSet

from dshd.base.language import voice
from dshd.costs.ledger import last_sent_before
from dshd.costs.prices import Pricer
from dshd.costs.standing import Standing
from dshd.explain.trace import Trace, traced_events
from dshd.guard.loops import LoopWatch
from dshd.router.fold.cache import ToolCache
from dshd.router.memory import ToolMemory
from dshd.router.unshortened import unshortened
from dshd.scalpel.saved import SavedPlans
from dshd.sessions.cursor import Cursor
from dshd.sessions.entries import Entry
from dshd.sessions.header import Header
from dshd.sessions.lineage import Ancestor
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import Tail
from dshd.store.originals import Originals

KEPT_S = 600


class _Kept(NamedTuple):
    basis: object  # All that the trace depends on, besides the log and the journal.
    tail: Tail[Trace]
    in_use: asyncio.Lock


class Tracer:
    def __init__(
        self, sessions: LiveSessions, originals: Originals, plans: SavedPlans, pricer: Callable[[], Pricer]
    ) -> None:
        self._catalog, self._families = sessions.catalog, sessions.families
        self._originals, self._plans, self._pricer = originals, plans, pricer
        self._kept: _Kept | None = None
        self._expiry: asyncio.TimerHandle | None = None

    async def trace(self, entry: Entry) -> Trace:
        return await self._open(entry, await self._ancestors(entry)).catch_up()

    @asynccontextmanager
    async def kept_trace(self, entry: Entry) -> AsyncIterator[Trace]:
        """It does not change for as long as the caller holds it."""
        ancestors, kept = await self._ancestors(entry), self._kept
        basis = entry.location, ancestors, self._pricer(), voice.get()
        journal = self._plans.applied(self._catalog.header(entry).id)
        if not (kept and kept.basis == basis and kept.tail.fold.goes_on_with(journal)):
            kept = self._kept = _Kept(basis, self._open(entry, ancestors), asyncio.Lock())
        if self._expiry:
            self._expiry.cancel()
        self._expiry = asyncio.get_running_loop().call_later(KEPT_S, self._forget)
        async with kept.in_use:
            yield await kept.tail.catch_up()

    def _forget(self) -> None:
        self._kept = None

    async def _ancestors(self, entry: Entry) -> list[Ancestor]:
        return await self._families.ancestors(entry) if self._catalog.header(entry).is_fork else []

    def _open(self, entry: Entry, ancestors: list[Ancestor]) -> Tail[Trace]:
        def start(header: Header, cursor: Cursor) -> Trace:
            memory = ToolMemory(self._originals.receipt, ToolCache(WeakSet(), keeps_texts=False))
            loops = LoopWatch(partial(unshortened, originals=self._originals))
            return Trace(
                Session(header, cursor, ancestors, [memory, loops, Standing()]),
                last_sent_before(self._plans, header, ancestors),
                self._plans.applied(header.id),
                self._pricer(),
            )

        return Tail(entry.path, start, parse=traced_events)
