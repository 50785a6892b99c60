"""Every feature, connected to what it needs. The daemon has one set; without a daemon, a command makes its own."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

from dshd.api.user_files import UserFiles
from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.base.tasks import Background, Lull, OnFailure
from dshd.continuity.operations import Continuity
from dshd.continuity.sources import Sources
from dshd.costs.ledger import Ledger, open_account
from dshd.costs.lifetimes import Lifetimes
from dshd.costs.operations import Bills
from dshd.costs.standing import Standing
from dshd.costs.unbooked import UnbookedLogs
from dshd.explain.adviser import Adviser
from dshd.explain.operations import Explainer
from dshd.explain.survey import Survey
from dshd.explain.tracer import Tracer
from dshd.followups.operations import FollowUps
from dshd.guard.loops import LoopWatch
from dshd.guard.meter import Meter
from dshd.guard.operations import Guard
from dshd.health.failures import Failures
from dshd.health.operations import Health
from dshd.index.operations import Index
from dshd.index.workspaces import Workspaces
from dshd.install import record
from dshd.platform.children import run_module
from dshd.router.fold.cache import ToolCache
from dshd.router.memory import ToolMemory
from dshd.router.operations import ToolHooks
from dshd.router.orphans import collect_orphans
from dshd.router.unshortened import unshortened
from dshd.scalpel.missed import MissedBySummaries
from dshd.scalpel.planner import Planner
from dshd.scalpel.previews import Previews
from dshd.scalpel.saved import SavedPlans
from dshd.scalpel.sweep.ceiling import Ceiling
from dshd.scalpel.sweep.journal import SweepJournal, Swept
from dshd.scalpel.views import Views
from dshd.search.lookup import RuleLookup
from dshd.search.operations import Searcher, keeper_at
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry, entry_in
from dshd.sessions.family import Families
from dshd.sessions.header import Header
from dshd.sessions.lineage import Ancestor
from dshd.sessions.listing import Listing
from dshd.sessions.live import LiveSessions
from dshd.sessions.recent import RecentLogs
from dshd.sessions.session import Reader, Session
from dshd.store.lastgood import OnBroken
from dshd.store.originals import Originals

WORTH_A_PROCESS = 20  # Logs to read.


class Reporter(NamedTuple):
    """The daemon's log."""

    on_failure: OnFailure
    on_broken: OnBroken
    on_sweep: Callable[[Swept], None] = lambda sweep: None


class Features:
    def __init__(self, home: Home, daemon: Reporter | None = None) -> None:
        self.home, self.is_daemon = home, daemon is not None
        self._daemon, self._failures = daemon, Failures()
        self.background, self.lull = Background(self.on_failure), Lull()

        files = UserFiles(home, daemon.on_broken if daemon else None)
        self.rules, self.settings, self.graph, self.limits = files.rules, files.settings, files.graph, files.limits
        self.user_files = files.every
        self.originals, self._plans = Originals(home), SavedPlans(home, self.rules)
        self._caches: WeakSet[ToolCache] = WeakSet()

        self.catalog = Catalog(home)
        families = Families(self.catalog, self._plans)
        self.sessions = sessions = LiveSessions(self.catalog, families, self._readers)
        keeps_indexes = bool(daemon) or home.own.is_dir()
        self.index = Index(home.index if keeps_indexes else None, home.spending, self.catalog, families)
        self.workspaces = Workspaces(home, self.catalog, self.index)
        self._recent = RecentLogs(home.followed_until)
        if daemon:
            self._recent.begin()
        self._unbooked = UnbookedLogs(home, self._recent, self.index)
        self.bills = Bills(home, self.index, self.catalog, self.workspaces, self.settings)

        sweeps = SweepJournal(home)
        self.lifetimes = Lifetimes(self.index)
        ceiling = Ceiling(
            sweeps, self.settings, self.lifetimes.is_cold, daemon.on_sweep if daemon else lambda sweep: None
        )
        self.planner = planner = Planner(
            home, sessions, self.rules, self.settings, self._plans, self.originals, ceiling, self.on_failure
        )
        self.tools = ToolHooks(
            sessions,
            self.settings,
            self.graph,
            self.originals,
            lambda session: planner.plan_of(session).hides,
            self.on_failure,
        )
        meter = Meter(self.catalog, self.index, self.bills, self.background)
        self.guard = Guard(sessions, self.settings, self.limits, meter, self.bills, planner)
        self.follow_ups = FollowUps(sessions, self.settings, self.graph, self.originals, self.on_failure)
        self.ledger = Ledger(home, sessions, self._unbooked, self.bills, self.on_failure if daemon else None)
        if daemon:
            self.ledger.begin_journals(self._plans, home.journals_begun)
        self.views = Views(
            home, self.catalog, families, sessions, self.rules, ceiling, sweeps, planner, self.ledger.last_sent
        )
        self.previews = Previews(
            home,
            self.catalog,
            families,
            sessions,
            self.rules,
            self.settings,
            planner,
            self.ledger.last_sent,
            self.bills.rates_now,
            self.lifetimes.has_expired,
        )
        self.continuity = Continuity(
            home,
            sessions,
            self.settings,
            planner,
            self.ledger,
            self.workspaces,
            Sources(home, sessions, self.rules, planner),
        )
        search_index = keeper_at(home.search_index if keeps_indexes else None)
        tracer = Tracer(sessions, self.originals, self._plans, self.bills.pricer)
        self.explainer = Explainer(home, sessions, self.settings, self.bills, self.lifetimes, tracer, planner)
        self.adviser = Adviser(
            home, self.catalog, self.settings, self.bills, tracer.trace, partial(_surveys_of, home), self.is_daemon
        )
        self.lookup = RuleLookup(self.catalog, families, sessions, self.rules)
        self.searcher = Searcher(
            home,
            sessions,
            self.rules,
            self.lookup,
            self.catalog,
            self.workspaces,
            Listing(self.catalog.root),
            search_index,
            partial(self.background.start, "index", self._fill_indexes) if daemon else None,
        )
        self.health = Health(
            home,
            self._failures,
            sessions,
            self.ledger,
            self.originals,
            self.settings,
            self.is_daemon,
            self._installed_ms,
        )

    def on_failure(self, event: str, error: BaseException) -> None:
        """Every failure comes here, and so reaches the log, `status`, `doctor` and the panel."""
        self._failures.note(event, error)
        if self._daemon:
            self._daemon.on_failure(event, error)

    def _readers(self, header: Header, ancestors: Sequence[Ancestor], in_use: bool) -> list[Reader]:
        account = open_account(self._plans, header, ancestors)
        memory = ToolMemory(self.originals.receipt, ToolCache(self._caches, in_use=in_use), account.take_result)
        loops = LoopWatch(partial(unshortened, originals=self.originals))
        return [memory, account, loops, Standing(), MissedBySummaries(self._plans.compactions_of)]

    def _installed_ms(self) -> int | None:
        with suppress(DshdError, OSError):  # `doctor` names a damaged record.
            installation = record.load(self.home)
            return installation.installed_ms if installation else None
        return None

    def use_thinking_time(self, session: Session) -> None:
        """A request is about to go out. What the next hook needs is done at once, and the bookkeeping in a lull."""

        async def follow_in_a_lull() -> None:
            await self.lull.wait()
            await self.follow(session.cursor.path)

        self.background.start(("prepare", session.id), partial(self._prepare_for_hooks, session))
        self.background.start(("follow", session.id), follow_in_a_lull)

    async def _prepare_for_hooks(self, session: Session) -> None:
        await self.planner.mend_originals(session)
        await session.reader(ToolMemory).cache.index_all()

    async def follow(self, log: Path) -> bool:
        """Work ahead on a log that has grown. False if its lines could not be booked, and have to be tried again."""
        is_booked = True
        try:
            session = await self.sessions.at(log)
            await self.planner.keep_saved(session)
            is_booked = await self.ledger.book(session)
            if session.last_turn.ending:
                self.background.start(("record", log), partial(self._record, log))
            await self.continuity.keep_current(session)
            if log in self.sessions.paths_in_use:
                await self._prepare_for_hooks(session)
        except Exception as error:  # One session must not hold up the others.
            self.on_failure("session.not_followed", error)
        return is_booked

    async def follow_changed(self, entries: list[Entry]) -> None:
        in_use = {entry.path for entry in entries}.intersection(self.sessions.paths_in_use)
        for log in dict.fromkeys([*in_use, *await self._unbooked.among(entries)]):
            await self.follow(log)
            await asyncio.sleep(0)

    async def _record(self, log: Path) -> None:
        """The session may be deleted before the index's next round."""
        if entry := entry_in(log.parent):
            await self.index.keeper.read([entry], is_awaited=False)

    async def follow_missed(self) -> list[Path]:
        started_ns, entries = time.time_ns(), await self.catalog.newest_first()
        self.searcher.listing.reset(entries)
        self.background.start("index", partial(self._fill_indexes, entries))
        logs, are_booked = await self._unbooked.among(entries), True
        for log in logs:
            are_booked &= await self.follow(log)
            await asyncio.sleep(0)
        if are_booked:
            self._recent.mark(started_ns, on_disk=bool(logs))
        return logs

    async def _fill_indexes(self, newest_first: Sequence[Entry] = ()) -> None:
        """An index forgets the logs that are not on its list, so the list is made anew after each long step."""
        newest_first = newest_first or await self.catalog.newest_first()
        keepers = self.index.keeper, self.searcher.keeper
        if max([await keeper.logs_behind(newest_first) for keeper in keepers]) > WORTH_A_PROCESS:
            await run_module("dshd.api.indexer", str(self.home.root))
            newest_first = await self.catalog.newest_first()
        if await self.index.keeper.fill(newest_first):
            await self.lifetimes.learn()
            newest_first = await self.catalog.newest_first()
        with suppress(OSError, DshdError):  # `status` names a full disk and a damaged ledger.
            await self.ledger.begin_record(self.home)
        await self.searcher.fill(newest_first)

    async def tidy(self) -> None:
        await self.ledger.rotate()
        rules = self.rules.current()
        for name in await asyncio.to_thread(self._plans.forget_plans_of_missing, self.catalog, rules):
            self.originals.note_owning_folder(name)  # Its marker tells how long it has been missing.
        await collect_orphans(self.sessions, self.originals, partial(self._plans.forget_journals, rules))


def _surveys_of(home: Home, entries: list[Entry]) -> list[Survey | None]:
    """For a worker process."""

    async def survey_each(adviser: Adviser) -> list[Survey | None]:
        return [await adviser.survey_of(entry) for entry in entries]

    return asyncio.run(survey_each(Features(home).adviser))
