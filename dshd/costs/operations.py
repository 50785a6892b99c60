"""The bill in the daemon: `cost` by its time zone, and `sessions` with what each cost."""

import asyncio
from collections.abc import Collection, Sequence
from functools import lru_cache

from msgspec.structs import replace

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.money import Currency, Rates
from dshd.base.paths import Home
from dshd.costs.bill import Bill, id_on_record
from dshd.costs.messages import CostReport, ShowCost
from dshd.costs.prices import Pricer
from dshd.costs.report import report, total_of
from dshd.costs.unlogged import UnloggedCalls
from dshd.index.messages import ListSessions, SessionList
from dshd.index.operations import Index
from dshd.index.workspaces import Workspaces, no_workspace
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry
from dshd.sessions.usage import Model
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


class Bills:
    def __init__(
        self, home: Home, index: Index, catalog: Catalog, workspaces: Workspaces, settings: LastGood[Settings]
    ) -> None:
        self._index, self._catalog, self._workspaces, self._settings = index, catalog, workspaces, settings
        self.unlogged = UnloggedCalls(home.unlogged_calls)
        self._pricer_of = lru_cache(maxsize=4)(Pricer)

    def pricer(self, currency: Currency | None = None) -> Pricer:
        """The same one for as long as the settings are."""
        settings = self._settings.current().ledger
        return self._pricer_of(settings, currency or settings.currency)

    def rates_now(self, model: Model, prompt_tokens: int) -> Rates | None:
        return self.pricer().rates(model, now_ms(), prompt_tokens)

    async def whole(self, every_log: Sequence[Entry]) -> Bill:
        return await asyncio.to_thread(Bill, await self._index.spendings(every_log), self.unlogged.current())

    async def of_families(self, entries: Collection[Entry], every_log: Sequence[Entry]) -> Bill:
        """It is complete only for these sessions and their subagents, and so needs few logs to be read."""
        headers = [self._catalog.header(entry) for entry in entries]
        # A subagent's log is written after its parent began.
        since_ms = min([header.created_ms for header in headers] + [e.modified_ns // 10**6 for e in entries], default=0)
        later = [entry for entry in every_log if entry.modified_ns // 10**6 >= since_ms] if entries else []
        subagents = [entry async for entry, header in self._catalog.with_headers(later) if header.is_subagent]
        wanted = list({*entries, *subagents})
        passed_over = {entry.folder_name for entry in every_log} - {entry.folder_name for entry in wanted}
        return Bill(await self._index.spendings(wanted, passed_over), self.unlogged.current())

    async def id_of(self, name: str, bill: Bill) -> str:
        try:
            return await self._catalog.id_of(name)
        except DshdError as error:
            if error.code == "unknown-session" and (deleted := id_on_record(bill, name)):
                return deleted
            raise

    async def cost(self, request: ShowCost) -> CostReport:
        bill = await self.whole(await self._catalog.newest_first())
        if request.session:
            request = replace(request, session=await self.id_of(request.session, bill))
        return await asyncio.to_thread(report, bill, request, self.pricer())

    async def sessions(self, request: ListSessions) -> SessionList:
        entries = every_log = await self._catalog.newest_first()
        if request.folder:
            here = await self._workspaces.newest_in(request.folder, every_log)
            if here is None:
                raise no_workspace(request.folder)
            entries = await self._workspaces.logs_around(here.workspace, every_log)
        listing, shown = await self._index.sessions(entries, request.limit)
        bill, pricer = await self.of_families(shown, every_log), self.pricer()
        families = bill.families()
        for row in listing.sessions:
            total = total_of(families[row.id], row.id, pricer)
            row.cost, row.subagents_cost = total.cost, total.subagents
        return replace(listing, currency=pricer.currency)
