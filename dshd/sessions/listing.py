"""Every log, without a look at each: with a thousand, that would be most of the time that a search takes."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from dshd.sessions.copies import without_copies
from dshd.sessions.entries import Entry, current_entry_in, subfolders

NEWEST_CHECKED = 100


class Listing:
    """It sees new and deleted sessions at once, and so the growth of those that are recent or in use.

    An older one that DSH resumes without the shim is seen after the next `reset`, which the daemon does each minute.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_folder: dict[str, Entry] = {}

    def reset(self, newest_first: Iterable[Entry]) -> None:
        self._by_folder = {entry.location.rpartition(os.sep)[0]: entry for entry in newest_first}

    def newest_first(self, in_use: Collection[Path]) -> list[Entry]:
        newest = [entry.location for entry in islice(self._by_folder.values(), NEWEST_CHECKED)]
        known, found = dict(self._by_folder), list[Entry]()
        for log in (*map(str, in_use), *newest):
            known.pop(log.rpartition(os.sep)[0], None)
        for project in subfolders(self._root):
            with suppress(OSError):
                folders = [f"{project}{os.sep}{name}" for name in os.listdir(project)]
                found += filter(None, [known.get(folder) or current_entry_in(folder) for folder in folders])
        found.sort(reverse=True)
        self.reset(found)
        return without_copies(found)
