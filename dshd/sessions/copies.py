"""Tell a session's log from copies of it, which a backup or a sync tool may leave under `sessions/`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from dshd.sessions.entries import CURRENT_LOG_NAME, Entry, entries_in

NOT_DSHS = re.compile(r"[^A-Za-z0-9._~-]")


def original_of(logs: Iterable[Entry]) -> Entry:
    """A log only grows, and a copy's path has a word added."""
    return max(logs, key=lambda log: (log.location.endswith(CURRENT_LOG_NAME), log.size, -len(log.location), log))


def logs_in(projects: Iterable[str | Path]) -> list[Entry]:
    """One for each session, newest first."""
    return without_copies(sorted(entries_in(projects), reverse=True))


def without_copies(entries: list[Entry]) -> list[Entry]:
    """In the same order. Only the logs whose folder names raise a doubt are opened."""
    names = [entry.folder_name for entry in entries]
    doubtful = _doubtful(names)
    if not doubtful:
        return entries
    from dshd.sessions.ids import folder_name
    from dshd.sessions.tail import UnreadableLogError, open_log

    same: defaultdict[tuple[str, int], list[Entry]] = defaultdict(list)

    def group(wanted: set[str]) -> None:
        for entry in (entry for entry, name in zip(entries, names, strict=True) if name in wanted):
            try:
                with open_log(entry.path) as log:
                    header = log.header()
            except UnreadableLogError:
                continue
            same[header.id, header.created_ms].append(entry)

    group(doubtful)
    group({folder_name(session_id) for session_id, _ in same} - doubtful)
    copies = {entry for logs in same.values() for entry in logs if entry != original_of(logs)}
    return [entry for entry in entries if entry not in copies]


def _doubtful(names: list[str]) -> set[str]:
    """Names that come twice, that extend another, or that DSH would not have written."""
    doubtful, stem = {name for name in names if NOT_DSHS.search(name)}, ""
    for name in sorted(names):
        if stem and name.startswith(stem):
            doubtful.add(name)
        else:
            stem = name
    return doubtful
