"""`cost` on the socket, by the daemon's time zone, and `sessions` with what each cost."""

import asyncio
import math

from msgspec.structs import replace

from dshd.index.messages import ListSessions, SessionList
from dshd.index.operations import Index
from dshd.index.workspaces import Workspaces, no_workspace
from dshd.sessions.catalog import Catalog
from dshd.spending.messages import CostReport, ShowCost
from dshd.spending.report import costs_by_session, report
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


async def cost(index: Index, catalog: Catalog, settings: LastGood[Settings], request: ShowCost) -> CostReport:
    if request.session:
        request = replace(request, session=await catalog.id_of(request.session))
    return await asyncio.to_thread(
        report, await index.spendings_of(await catalog.newest_first()), request, settings.current().ledger
    )


async def sessions(
    index: Index, catalog: Catalog, workspaces: Workspaces, settings: LastGood[Settings], request: ListSessions
) -> SessionList:
    entries = everything = await catalog.newest_first()
    if request.folder:
        here = await workspaces.newest_in(request.folder, everything)
        if here is None:
            raise no_workspace(request.folder)
        entries = await workspaces.logs_of(here.workspace, here.entry.path, everything)
    listing, prices = await index.sessions(entries, request.limit), settings.current().ledger
    # A subagent's log is written after its parent began, so older ones need not be read.
    since_ms = min((min(row.created_at, row.modified_at) for row in listing.sessions), default=math.inf)
    spendings = await index.spendings_of([entry for entry in everything if entry.modified_ns // 10**6 >= since_ms])
    shown = {row.id for row in listing.sessions}
    wanted = [one for one in spendings if not isinstance(one, str) and (one.parent or one.session_id in shown)]
    costs = costs_by_session(wanted, prices)
    for row in listing.sessions:
        row.cost = costs.get(row.id, 0.0)
    return replace(listing, currency=prices.currency)
