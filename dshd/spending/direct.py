"""The command's way to the index. It does not ask the daemon, whose time zone need not be the user's."""

from dshd.base.paths import Home
from dshd.index.database import Database
from dshd.index.messages import TRIES, Progress
from dshd.index.spending import Spending
from dshd.platform.files import literal
from dshd.sessions.entries import entries_in, subfolders

WORTH_KEEPING = 50  # Logs. Fewer are read in a moment, so a home that was never set up stays as it is.


class Reading:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.progress = Progress()

    def spendings(self) -> list[Spending | str]:
        entries = sorted(entries_in(subfolders(literal(self._home.sessions))), reverse=True)
        is_kept = self._home.own.is_dir() or len(entries) >= WORTH_KEEPING
        database = Database(self._home.index if is_kept else None)
        database.keep_only(entries)
        for _ in range(TRIES):
            for progress in database.catch_up(entries):
                self.progress = progress
            found = database.spendings(entries)
            if not any(isinstance(row, str) for row in found):
                break
        return found
