"""All that is wrong, for `status` and `doctor`."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.messages import Obstacle
from dshd.base.paths import Home
from dshd.costs.ledger import Ledger
from dshd.health.failures import Failures, cause_and_fix
from dshd.health.heartbeats import read_heartbeats
from dshd.health.messages import STORE_IS_FULL, Failure
from dshd.health.obstacles import NO_SHIM, SQLITE_STORE, obstacle_in, ran_without_shim
from dshd.health.probes import unwritable
from dshd.platform.client import is_barred
from dshd.router.memory import ToolMemory
from dshd.sessions.live import LiveSessions
from dshd.sessions.tail import UnreadableLogError
from dshd.store.lastgood import LastGood
from dshd.store.originals import Originals
from dshd.store.settings import Settings


@dataclass(frozen=True)
class Health:
    home: Home
    failures: Failures
    sessions: LiveSessions
    ledger: Ledger
    originals: Originals
    settings: LastGood[Settings]
    is_daemon: bool
    installed_ms: Callable[[], int | None]  # When `setup` last changed the shim. None if it never ran.

    async def report(self) -> list[Failure]:
        # A sandboxed shell cannot write where the daemon can.
        found = await asyncio.to_thread(unwritable, self.home) if self.is_daemon or not is_barred(self.home) else []
        await self._look_for_receipts()
        return found + await self._ledger() + self.failures.recent()

    async def obstacle(self, session_id: str | None) -> Obstacle | None:
        """Why a drop in this session would not reach the model. With none named, in the latest."""
        heartbeats, catalog = read_heartbeats(self.home), self.sessions.catalog
        if obstacle := SQLITE_STORE if catalog.is_stale else obstacle_in(heartbeats):
            return obstacle
        entry = catalog.find(session_id) if session_id else next(iter(await catalog.newest_first()), None)
        if entry is None:
            return None
        try:
            session = await self.sessions.at(entry.path)
        except UnreadableLogError as error:
            message = tr("dshd cannot read {message}", message=error.message)
            return Obstacle("newer-format", message, tr("upgrade dshd")) if error.is_newer_format else None
        installed_ms = self.installed_ms()
        if installed_ms and session.surface and ran_without_shim(session.surface[-1].time_ms, installed_ms, heartbeats):
            return NO_SHIM
        return None

    async def store_is_full(self) -> bool:
        if self.originals.needs_measuring:
            await asyncio.to_thread(self.originals.measure)
        return self._store_is_full()

    def _store_is_full(self) -> bool:
        return self.originals.is_full(self.settings.current().router.max_store_mb * 2**20)

    def warnings(self) -> list[str]:
        """The latest, for the panel, which asks too often for anything to be tried."""
        failures = self.failures.recent()
        others = tr(", which has {count} more", count=len(failures) - 1) if len(failures) > 1 else ""
        latest = [
            tr("in the last hour, {message}. See `{dshd} doctor`{others}", message=failure.message, others=others)
            for failure in failures[-1:]
        ]
        return [STORE_IS_FULL, *latest] if self._store_is_full() else latest

    async def _ledger(self) -> list[Failure]:
        try:
            await self.ledger.check_totals()
        except (OSError, DshdError) as error:
            cause, fix = cause_and_fix(error)
            return [Failure("ledger.unreadable", tr("the ledger has stopped: {cause}", cause=cause), fix)]
        return []

    async def _look_for_receipts(self) -> None:
        """Of results that are still sent, in the sessions in memory. One that is read later finds out for itself."""
        memories = [session.reader(ToolMemory) for session in self.sessions.in_memory]
        keys = [it.key for memory in memories for it in memory.shortened if it.receipt.links and it.message.intact]
        are_there = await asyncio.to_thread(lambda: all(map(self.originals.receipt, keys)))
        if not are_there or any(it.message.intact for memory in memories for it in memory.unrecorded):
            self.failures.note("receipt.lost", self.originals.lost_receipt())
