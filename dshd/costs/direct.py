"""The command's way to the bill. It does not ask the daemon, whose time zone need not be the user's."""

from dshd.base.paths import Home
from dshd.costs.bill import Bill
from dshd.costs.unlogged import UnloggedCalls
from dshd.index.database import Database
from dshd.index.messages import TRIES, Progress
from dshd.index.record import Record, name_of
from dshd.index.spending import Found
from dshd.platform.files import literal
from dshd.sessions.copies import logs_in
from dshd.sessions.entries import subfolders

WORTH_KEEPING = 50  # Logs. Fewer are read in a moment, so a home that was never set up stays as it is.


class Reading:
    def __init__(self, home: Home) -> None:
        self._home, self._record = home, Record(home.spending)
        self._calls = UnloggedCalls(home.unlogged_calls)
        self.progress = Progress()

    def bill(self) -> Bill:
        return Bill(self._found(), self._calls.current())

    def forget_deleted(self) -> int:
        """Take the sessions that have no log off the record, and say how many those were."""
        existing = [row.spending for row in self._found().indexed]
        ids, names = {spending.session_id for spending in existing}, self._record.names() - set(map(name_of, existing))
        self._record.forget(names)
        self._calls.keep_only(ids.__contains__)
        return len(names)

    def _found(self) -> Found:
        entries = logs_in(subfolders(literal(self._home.sessions)))
        is_kept = self._home.own.is_dir() or len(entries) >= WORTH_KEEPING
        database = Database(self._home.index if is_kept else None, self._record)
        database.keep_only(entries)
        for _ in range(TRIES):
            for progress in database.catch_up(entries):
                self.progress = progress
            rows = database.indexed(entries)
            if not any(isinstance(row, str) for row in rows):
                break
        return database.with_deleted(rows)
