"""`cost` on the socket, by the daemon's time zone."""

import asyncio

from msgspec.structs import replace

from dshd.index.operations import Index
from dshd.sessions.catalog import Catalog
from dshd.spending.messages import CostReport, ShowCost
from dshd.spending.report import report
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


async def cost(index: Index, catalog: Catalog, settings: LastGood[Settings], request: ShowCost) -> CostReport:
    if request.session:
        request = replace(request, session=await catalog.id_of(request.session))
    return await asyncio.to_thread(report, await index.spendings(), request, settings.current().ledger)
