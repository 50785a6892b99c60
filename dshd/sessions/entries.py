"""The logs under `sessions/<project>/<id>/`, as files. It imports little, as `cost` has to start quickly."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dshd.base.language import tr
from dshd.platform.files import inode_of

LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
CURRENT_LOG_NAME = "session.v4.jsonl.zstd"
STALE_LOGS = tr("DSH keeps sessions in its SQLite store, and the logs that dshd goes by are stale")
STALE_WARNING = tr("{stale_logs}; see `{dshd} doctor`", stale_logs=STALE_LOGS)


class Entry(NamedTuple):
    """A log as it stands on disk. It compares equal for as long as the log is unchanged, and sorts by age."""

    modified_ns: int
    location: str  # A string, as making thousands of Paths would cost more than the scan.
    inode: int
    size: int

    @property
    def path(self) -> Path:
        return Path(self.location)

    @property
    def folder_name(self) -> str:
        return self.location.rsplit(os.sep, 2)[1]


def subfolders(folder: str | Path) -> list[str]:
    try:
        with os.scandir(folder) as children:
            return [child.path for child in children if child.is_dir()]
    except OSError:
        return []


def entry_in(folder: str | Path) -> Entry | None:
    """A migration leaves the old log beside the new one; the highest version is the session."""
    try:
        logs = [(int(found[1] or 0), name) for name in os.listdir(folder) if (found := LOG_NAME.fullmatch(name))]
        return _entry_at(f"{folder}{os.sep}{max(logs)[1]}") if logs else None
    except OSError:
        return None


def _entry_at(location: str) -> Entry:
    facts = os.stat(location)
    return Entry(facts.st_mtime_ns, location, inode_of(facts), facts.st_size)


def current_entry_in(folder: str) -> Entry | None:
    """Without a listing, where the usual log was written after the folder's last file was made."""
    with suppress(OSError):
        entry = _entry_at(f"{folder}{os.sep}{CURRENT_LOG_NAME}")
        if entry.modified_ns > os.stat(folder).st_mtime_ns:
            return entry
    return entry_in(folder)


def entries_in(projects: Iterable[str | Path]) -> Iterator[Entry]:
    """In no order."""
    return filter(None, (current_entry_in(folder) for project in projects for folder in subfolders(project)))
