"""Which logs may hold something that the ledger does not have yet."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dshd.base.clock import DAY_MS
from dshd.base.paths import Home
from dshd.index.operations import Index
from dshd.sessions.entries import Entry
from dshd.sessions.recent import RecentLogs

READ_IN_A_MOMENT = 16  # Logs.


@dataclass(frozen=True)
class UnbookedLogs:
    home: Home
    recent: RecentLogs
    index: Index

    async def among(self, entries: Sequence[Entry]) -> list[Path]:
        """A restore or a sync writes many logs at once. Then only those count in which dshd has lately acted."""
        written = self.recent.among(entries)
        if len(written) <= READ_IN_A_MOMENT:
            return [entry.path for entry in written]
        touched: set[str] = set()
        for folder in (self.home.owners, self.home.applied):
            with suppress(OSError):
                touched.update(os.listdir(folder))
        return [
            entry.path
            for entry, row in zip(written, await self.index.indexed(written), strict=True)
            if not isinstance(row, str) and row.active_ms > self.recent.since_ms - DAY_MS
            if row.has_dshds_messages or entry.folder_name in touched
        ]
