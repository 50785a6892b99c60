"""Keep the ledger's files up with the logs, and report from them. All work on the files is in one thread."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.base.tasks import OnFailure, Worker
from dshd.costs.account import Account
from dshd.costs.bill import Bill, id_on_record
from dshd.costs.files import LedgerFile
from dshd.costs.lines import REQUEST_KINDS, Booking, new_lines
from dshd.costs.messages import Report, ShowStats
from dshd.costs.operations import Bills
from dshd.costs.stats import net_tokens, stats
from dshd.costs.tally import Amounts, Key, Tally
from dshd.costs.unbooked import UnbookedLogs
from dshd.index.record import Record, folder_of
from dshd.index.spending import SLOT_MS, Spending, Spent, Stretch
from dshd.platform.files import write_atomic
from dshd.scalpel.rules import Rule
from dshd.scalpel.saved import AppliedPlan, SavedPlans
from dshd.sessions.entries import Entry
from dshd.sessions.header import Header
from dshd.sessions.ids import bare_id, folder_name
from dshd.sessions.lineage import Ancestor
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.usage import Model, Usage


def open_account(plans: SavedPlans, header: Header, ancestors: Sequence[Ancestor]) -> Account:
    return Account(lambda: plans.applied(header.id), last_sent_before(plans, header, ancestors))


def last_sent_before(plans: SavedPlans, header: Header, ancestors: Sequence[Ancestor]) -> Rule:
    """What the turns that a fork inherited last went out under."""
    for parent, shared_turns in ancestors:
        if earlier := [plan for plan in plans.applied(parent) if plan.time <= header.created_ms]:
            return earlier[-1].rule.up_to(shared_turns)
    return Rule()


def _spendings_in(rows: list[tuple[Key, Amounts]]) -> list[Spending]:
    spent: defaultdict[str, list[Spent]] = defaultdict(list)
    for key, amounts in rows:
        if key.kind == "spent":
            usage, model = Usage(amounts.miss, amounts.hit, 0, amounts.output), Model(key.provider, key.model)
            spent[key.session_id].append(Spent(key.time_ms // SLOT_MS, model, "main", 0, amounts.lines, usage))
    return [Spending(1, session_id, 0, None, None, False, Stretch("", own)) for session_id, own in spent.items()]


class Ledger:
    def __init__(
        self,
        home: Home,
        sessions: LiveSessions,
        unbooked: UnbookedLogs,
        bills: Bills,
        on_failure: OnFailure | None,
    ) -> None:
        """Only the daemon gives `on_failure`, and only it writes: its lock makes it the one writer."""
        self._sessions, self._unbooked, self._bills, self._on_failure = sessions, unbooked, bills, on_failure
        self._files = [LedgerFile(path, home.totals) for path in (home.metrics, home.requests, home.audit)]
        self._metrics, self._requests, _ = self._files
        self._worker = Worker()

    def begin_journals(self, plans: SavedPlans, marker: Path) -> None:
        """dshd 0.1 kept no journals, but its ledger has each session's last drops. Call this before anything else."""
        if not marker.exists():
            with suppress(OSError, DshdError):
                for session_id, marks in self._requests.current().marks.items():
                    if marks.dropped and not plans.applied(session_id):
                        plans.record(session_id, AppliedPlan(marks.cold_ms, marks.seq + 1, "", marks.dropped))
                marker.touch()

    async def begin_record(self, home: Home) -> None:
        """Before there was a record of spending, only the ledger knew what a deleted session had cost."""
        if home.record_begun.exists():
            return
        record, rows = Record(home.spending), await self._worker.run(lambda: self._tallied({}))
        existing = [entry.folder_name for entry in await self._sessions.catalog.newest_first()]
        known = {*existing, *map(folder_of, record.names())}
        for spending in _spendings_in(rows):
            if folder_name(spending.session_id) not in known:
                record.keep(spending)
        write_atomic(home.record_begun, b"")

    async def book(self, session: Session) -> bool:
        """Write what the log has shown since the last time. If that fails, it waits for the next."""
        account = session.reader(Account)
        items, mark = account.unbooked(session)
        if items and self._on_failure:
            try:
                await self._worker.run(lambda: self._write(session.id, items))
                account.forget(mark)
            except (OSError, DshdError) as error:
                self._on_failure("ledger.not_written", error)
                return False
        return True

    async def rotate(self) -> None:
        await self._worker.run(self._rotate)

    async def check_totals(self) -> None:
        await self._worker.run(lambda: [file.totals() for file in self._files])

    async def stats(self, request: ShowStats) -> Report:
        every_log = await self._sessions.catalog.newest_first()
        if request.session:
            session_id, bill = await self._family(request.session, every_log)
            found = (self._sessions.catalog.find(payer.session_id) for payer in bill.families()[session_id])
            rows = await self._rows(every_log, [entry.path for entry in found if entry])
        else:
            session_id, bill, rows = None, await self._bills.whole(every_log), await self._rows(every_log)
        pricer = self._bills.pricer()
        return await self._worker.run(lambda: stats(session_id, rows, bill, pricer))

    async def net_tokens(self) -> int:
        return net_tokens(await self._rows(await self._sessions.catalog.newest_first()))

    async def last_sent(self, session: Session) -> Rule:
        account = session.reader(Account)
        account.catch_up(session)
        if account.has_journal or account.last_sent:
            return account.last_sent
        # No daemon may have begun the journals yet. A ledger that has stopped must not stop a drop.
        with suppress(OSError, DshdError):
            marks = await self._worker.run(lambda: self._requests.current().marks_of(session.id))
            return Rule(drop=Ranges.of(marks.dropped or ()))
        return Rule()

    async def last_summary_ms(self) -> int:
        with suppress(OSError, DshdError):
            marks = await self._worker.run(lambda: list(self._metrics.current().marks.values()))
            return max((mark.summary_ms for mark in marks), default=0)
        return 0

    async def _family(self, name: str, every_log: Sequence[Entry]) -> tuple[str, Bill]:
        try:
            entry = await self._sessions.catalog.resolve(name)
        except DshdError as error:
            if error.code != "unknown-session":
                raise
            bill, booked = await self._bills.whole(every_log), await self._worker.run(lambda: self._tallied({}))
            # The ledger outlives a session's log, and the clearing of its record.
            is_booked = any(bare_id(key.session_id) == bare_id(name) for key, _ in booked)
            if session_id := id_on_record(bill, name) or (name if is_booked else None):
                return session_id, bill
            raise
        return self._sessions.catalog.header(entry).id, await self._bills.of_families([entry], every_log)

    async def _rows(self, every_log: Sequence[Entry], only: list[Path] | None = None) -> list[tuple[Key, Amounts]]:
        """A session that dshd never followed is counted without being booked, so looking at it changes no total."""
        followed, unbooked = {*await self._unbooked.among(every_log), *self._sessions.paths_in_use}, {}
        for path in followed if only is None else only:
            with suppress(DshdError):
                session = await self._sessions.at(path)
                if path in followed:  # The watcher may be a moment behind.
                    await self.book(session)
                unbooked[session.id] = session.reader(Account).unbooked(session)[0]
        return await self._worker.run(lambda: self._tallied(unbooked))

    def _lines(self, file: LedgerFile, session_id: str, items: list[Booking]) -> list[Json]:
        own = [item for item in items if (item.kind in REQUEST_KINDS) == (file is self._requests)]
        return list(new_lines(session_id, own, file.current().marks_of(session_id))) if own else []

    def _write(self, session_id: str, items: list[Booking]) -> None:
        for file in (self._metrics, self._requests):
            file.append(self._lines(file, session_id, items))
        self._rotate()

    def _rotate(self) -> None:
        for file in self._files:
            file.rotate()

    def _tallied(self, unbooked: dict[str, list[Booking]]) -> list[tuple[Key, Amounts]]:
        pending = Tally()
        for session_id, items in unbooked.items():
            for line in self._lines(self._metrics, session_id, items) + self._lines(self._requests, session_id, items):
                pending.add(line)
        return [row for tally in (*(file.current() for file in self._files), pending) for row in tally.rows.items()]
