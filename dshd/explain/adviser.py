"""The `advise` operation. Each log is surveyed once, and the surveys are kept in a file."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from dshd import __version__
from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.costs.hours import local_day
from dshd.costs.messages import ShowCost
from dshd.costs.operations import Bills
from dshd.costs.report import report
from dshd.explain.findings import Circumstances, findings
from dshd.explain.messages import Advise, Findings
from dshd.explain.survey import Survey, survey
from dshd.explain.trace import Trace
from dshd.guard.suggestions import suggested_limits
from dshd.index.record import decode, encode
from dshd.platform.children import WORTH_PROCESSES_BYTES, map_in_processes
from dshd.platform.files import write_atomic
from dshd.sessions.apart import worked_out
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


class _Kept(NamedTuple):
    basis: str  # All but the logs that the amounts depend on.
    surveys: list[tuple[Entry, Survey | None]]  # None for a log that cannot be read.


class Adviser:
    def __init__(
        self,
        home: Home,
        catalog: Catalog,
        settings: LastGood[Settings],
        bills: Bills,
        trace: Callable[[Entry], Awaitable[Trace]],
        survey_batch: Callable[[list[Entry]], list[Survey | None]],
        is_daemon: bool,
    ) -> None:
        """`survey_batch` does in another process what `survey_of` does here."""
        self._survey_batch, self._is_daemon, self._basis = survey_batch, is_daemon, ""
        self._home, self._catalog, self._settings, self._bills, self._trace = home, catalog, settings, bills, trace
        self._surveys: dict[str, tuple[Entry, Survey | None]] = {}  # By the log's location.
        self._reading: asyncio.Task[None] | None = None

    async def advise(self, request: Advise) -> Findings:
        """A log that has grown, and that there was no time to read again, counts as it was."""
        since, every_log = request.since or date.min, await self._catalog.newest_first()
        settings, pricer = self._settings.current(), self._bills.pricer()
        wanted = [entry for entry in every_log if local_day(entry.modified_ns // 10**6) >= since]
        if self._reading and request.wait_ms is None:
            await asyncio.wait([self._reading])  # It may be for another period.
        if self._reading is None or self._reading.done():
            basis = f"{__version__} {datetime.now().astimezone().tzname()} {settings.ledger}"
            kept = self._surveys if basis == self._basis else await asyncio.to_thread(self._load, basis)
            self._basis = basis
            self._surveys = {entry.location: kept[entry.location] for entry in every_log if entry.location in kept}
            has_lost_some, has_time = len(kept) > len(self._surveys), self._is_daemon or request.wait_ms is None
            self._reading = asyncio.create_task(self._read(wanted, has_lost_some=has_lost_some, has_time=has_time))
        done, _ = await asyncio.wait([self._reading], timeout=request.wait_ms and request.wait_ms / 1000)
        for task in done:
            task.result()
        surveys = {location: found for location, (_, found) in self._surveys.items()}
        bill = await self._bills.whole(every_log)

        def sum_up() -> Findings:
            spent, limit = (
                report(bill, ShowCost(since=since, until=request.until), pricer),
                suggested_limits(bill, pricer, now_ms())["session"],
            )
            circumstances = Circumstances(spent.total, pricer.currency, settings.guard.repeated_calls, limit.amount)
            advice = findings(filter(None, surveys.values()), since, request.until or date.max, circumstances)
            pending = sum(entry.location not in surveys for entry in wanted)
            return Findings(advice, spent.total.cost or 0.0, pricer.currency, pending, spent.warnings)

        return await asyncio.to_thread(sum_up)

    async def _read(self, entries: list[Entry], *, has_lost_some: bool, has_time: bool) -> None:
        """In the daemon it goes on after the answer. A command that ends keeps what it has read so far."""
        surveys = self._surveys
        changed = [entry for entry in entries if entry.location not in surveys or surveys[entry.location][0] != entry]

        def take(entry: Entry, found: Survey | None) -> None:
            surveys[entry.location] = entry, found

        try:
            if has_time and sum(entry.size for entry in changed) > WORTH_PROCESSES_BYTES:
                await map_in_processes(self._survey_batch, {entry: entry.size for entry in changed}, take)
            else:
                for entry in changed:
                    take(entry, await self.survey_of(entry))
        finally:
            if changed or has_lost_some:
                self._save(_Kept(self._basis, list(surveys.values())))

    async def survey_of(self, entry: Entry) -> Survey | None:
        try:
            trace = await self._trace(entry)
        except DshdError:
            return None  # The bill's warnings name it.
        return await worked_out(trace.session, partial(survey, trace))

    def _load(self, basis: str) -> dict[str, tuple[Entry, Survey | None]]:
        with suppress(OSError, ValueError):
            kept = decode(self._home.surveys.read_bytes(), _Kept)
            if kept.basis == basis:
                return {entry.location: (entry, found) for entry, found in kept.surveys}
        return {}

    def _save(self, kept: _Kept) -> None:
        """A home that was never set up stays as it is."""
        if self._home.own.is_dir():
            with suppress(OSError):
                write_atomic(self._home.surveys, encode(kept))
