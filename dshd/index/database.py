"""The index's file.

The code that reads logs is imported only when one has changed, as that takes longer than all the rest of `cost`.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dshd.base.language import revived, tr
from dshd.index.cache import Cache, key_of, stamp_of
from dshd.index.record import Record, decode, encode, folder_of, name_of
from dshd.index.spending import Found, Indexed, Pause
from dshd.platform.spelling import plain
from dshd.sessions.entries import Entry

if TYPE_CHECKING:
    from dshd.index.digest import Digest

LOGS_WITH_PAUSES = 100  # The latest, as a provider may change its ways.

T = TypeVar("T")


class Database(Cache):
    VERSION = 6
    SCHEMA = """CREATE TABLE IF NOT EXISTS sessions
        (location BLOB PRIMARY KEY, stamp TEXT, error BLOB, moved_to BLOB, record TEXT,
         active INTEGER, pauses BLOB, spending BLOB, digest BLOB);
        CREATE INDEX IF NOT EXISTS moves ON sessions (moved_to) WHERE moved_to IS NOT NULL"""

    def __init__(self, path: Path | None, record: Record) -> None:
        """With no path, the record is only read."""
        super().__init__(path)
        self._record = record

    def keep_only(self, entries: Iterable[Entry]) -> None:
        """A log whose file is missing from the record is also marked, so that the next reading writes that."""

        def mark_unrecorded(db: sqlite3.Connection) -> None:
            wanted = {name for (name,) in db.execute("SELECT record FROM sessions WHERE record IS NOT NULL")}
            if missing := wanted - self._record.names():
                query = "UPDATE sessions SET stamp = NULL WHERE record IN (SELECT value FROM json_each(?))"
                db.execute(query, [json.dumps(list(missing))])

        super().keep_only(entries)
        if self._path:
            self._attempt(mark_unrecorded)

    def digests(self, entries: Sequence[Entry]) -> "list[Digest | str]":
        """For each log its digest, or why there is none."""
        from dshd.index.reading import digest_of

        return self._attempt(lambda db: [_digest(db, entry, digest_of) for entry in entries])

    def indexed(self, entries: Sequence[Entry]) -> list[Indexed | str]:
        """For each log what it spent, or why that is unknown."""

        def read(db: sqlite3.Connection) -> list[Indexed | str]:
            rows = {row[0]: row[1:] for row in db.execute("SELECT location, spending, error FROM sessions")}
            found = ((entry, rows.get(key_of(entry), (None, None))) for entry in entries)
            return [decode(stored, Indexed) if stored else _why_not(entry, error) for entry, (stored, error) in found]

        return self._attempt(read)

    def with_deleted(self, rows: Sequence[Indexed | str], passed_over: Set[str] = frozenset()) -> Found:
        """`passed_over` has the folder names of the logs that exist and are not among the rows."""
        indexed = [row for row in rows if not isinstance(row, str)]
        others = self._record.names() - {name_of(row.spending) for row in indexed}
        recorded = {name: self._record.read(name) for name in sorted(others) if folder_of(name) not in passed_over}
        damaged = [
            tr("{name} in the record of spending is damaged", name=name) for name in recorded if not recorded[name]
        ]
        unreadable = [row for row in rows if isinstance(row, str)]
        return Found(indexed, [spending for spending in recorded.values() if spending], unreadable + damaged)

    def moves(self) -> dict[str, str]:
        query = "SELECT location, moved_to FROM sessions WHERE moved_to IS NOT NULL"
        rows = self._attempt(lambda db: db.execute(query).fetchall())
        return {os.fsdecode(location): json.loads(workspace) for location, workspace in rows}

    def pauses(self) -> list[Pause]:
        query = "SELECT pauses FROM sessions WHERE pauses IS NOT NULL ORDER BY active DESC LIMIT ?"
        rows = self._attempt(lambda db: db.execute(query, [LOGS_WITH_PAUSES]).fetchall())
        return [pause for (stored,) in rows for pause in decode(stored, list[Pause])]

    def _read_on(self, db: sqlite3.Connection, entry: Entry, deadline: float) -> int | None:
        from dshd.index.reading import read_on

        [stored] = db.execute("SELECT digest FROM sessions WHERE location = ?", [key_of(entry)]).fetchone() or [None]
        read = read_on(entry, stored, deadline)
        indexed, is_done = read.indexed, read.offset is None
        if indexed and is_done and self._path:
            try:
                indexed = indexed._replace(spending=self._record.keep(indexed.spending))
            except OSError:
                is_done = False  # It is tried again at the next reading.
        stamp = stamp_of(entry) if is_done and not read.error else None
        name, spending = (name_of(indexed.spending), encode(indexed)) if indexed else (None, None)
        active_ms = indexed.active_ms if indexed else 0
        row = [key_of(entry), stamp, read.error, read.moved_to, name, active_ms, read.pauses, spending, read.digest]
        db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return read.offset


def _digest(db: sqlite3.Connection, entry: Entry, parse: Callable[[bytes], T]) -> T | str:
    query = "SELECT digest, error FROM sessions WHERE location = ?"
    stored, error = db.execute(query, [key_of(entry)]).fetchone() or (None, None)
    return parse(stored) if stored else _why_not(entry, error)


def _why_not(entry: Entry, error: bytes | None) -> str:
    return (
        revived(json.loads(error)) if error else tr("{location}: could not be indexed", location=plain(entry.location))
    )
