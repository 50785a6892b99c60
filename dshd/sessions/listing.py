"""Every log, without a look at each: with a thousand, that would be most of the time that a search takes."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from dshd.sessions.copies import without_copies
from dshd.sessions.entries import Entry, current_entry_in, subfolders

NEWEST_CHECKED = 100
FRESH_S = 60


class Listing:
    """It sees new and deleted sessions at once, and so the growth of those that are recent or in use.

    An older one that DSH resumes without the shim is seen within a minute.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_folder: dict[str, Entry] = {}
        self._all_seen_at = time.monotonic()

    def reset(self, newest_first: Iterable[Entry]) -> None:
        """Given every log as it is now."""
        self._all_seen_at = time.monotonic()
        self._keep(newest_first)

    def _keep(self, newest_first: Iterable[Entry]) -> None:
        self._by_folder = {entry.location.rpartition(os.sep)[0]: entry for entry in newest_first}

    def newest_first(self, in_use: Collection[Path]) -> list[Entry]:
        if time.monotonic() - self._all_seen_at > FRESH_S:
            self.reset([])
        newest = [entry.location for entry in islice(self._by_folder.values(), NEWEST_CHECKED)]
        known, found = dict(self._by_folder), list[Entry]()
        for log in (*map(str, in_use), *newest):
            known.pop(log.rpartition(os.sep)[0], None)
        for project in subfolders(self._root):
            with suppress(OSError):
                folders = [f"{project}{os.sep}{name}" for name in os.listdir(project)]
                found += filter(None, [known.get(folder) or current_entry_in(folder) for folder in folders])
        found.sort(reverse=True)
        self._keep(found)
        return without_copies(found)
