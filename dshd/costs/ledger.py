"""Keep the ledger's files up with the logs, and report from them. All work on the files is in one thread."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.base.tasks import OnFailure, Worker
from dshd.costs.account import REQUEST_KINDS, Account, Booking, new_lines
from dshd.costs.files import LedgerFile
from dshd.costs.messages import Report, ShowStats
from dshd.costs.stats import report
from dshd.costs.tally import Amounts, Key, Tally
from dshd.scalpel.rules import Rule
from dshd.scalpel.saved import AppliedPlan, SavedPlans
from dshd.sessions.header import Header
from dshd.sessions.ids import bare_id
from dshd.sessions.lineage import Ancestor
from dshd.sessions.live import LiveSessions
from dshd.sessions.recent import RecentLogs
from dshd.sessions.session import Session
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


def open_account(plans: SavedPlans, header: Header, ancestors: Sequence[Ancestor]) -> Account:
    return Account(lambda: plans.applied(header.id), last_sent_before(plans, header, ancestors))


def last_sent_before(plans: SavedPlans, header: Header, ancestors: Sequence[Ancestor]) -> Rule:
    """What the turns that a fork inherited last went out under."""
    for parent, shared_turns in ancestors:
        if earlier := [plan for plan in plans.applied(parent) if plan.time <= header.created_ms]:
            return earlier[-1].rule.up_to(shared_turns)
    return Rule()


class Ledger:
    def __init__(
        self,
        home: Home,
        sessions: LiveSessions,
        recent: RecentLogs,
        settings: LastGood[Settings],
        on_failure: OnFailure | None,
    ) -> None:
        """Only the daemon gives `on_failure`, and only it writes: its lock makes it the one writer."""
        self._sessions, self._recent, self._settings, self._on_failure = sessions, recent, settings, on_failure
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
        """A session that dshd never followed is counted without being booked, so looking at it changes no total."""
        named = await self._named(request.session) if request.session else None
        recent = self._recent.among(await self._sessions.catalog.newest_first())
        followed, unbooked = {*recent, *self._sessions.paths_in_use}, {}
        for path in [named.cursor.path] if named else followed:
            with suppress(DshdError):
                session = await self._sessions.at(path)
                if path in followed:  # The watcher may be a moment behind.
                    await self.book(session)
                unbooked[session.id] = session.reader(Account).unbooked(session)[0]
        session_id, settings = named.id if named else request.session, self._settings.current().ledger
        return await self._worker.run(lambda: report(session_id, self._rows(session_id, unbooked), settings))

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

    async def _named(self, name: str) -> Session | None:
        try:
            return await self._sessions.named(name)
        except DshdError as error:
            if error.code == "unknown-session" and await self._worker.run(lambda: bool(self._rows(name, {}))):
                return None  # The ledger outlives a session's log.
            raise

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

    def _rows(self, only: str | None, unbooked: dict[str, list[Booking]]) -> list[tuple[Key, Amounts]]:
        pending = Tally()
        for session_id, items in unbooked.items():
            for line in self._lines(self._metrics, session_id, items) + self._lines(self._requests, session_id, items):
                pending.add(line)
        rows = (row for tally in (*(file.current() for file in self._files), pending) for row in tally.rows.items())
        return [row for row in rows if only is None or bare_id(row[0].session_id) == bare_id(only)]
