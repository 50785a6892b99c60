"""The index's file.

The code that reads logs is imported only when one has changed, as that takes longer than all the rest of `cost`.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import msgspec

from dshd.base.language import revived, tr
from dshd.index.cache import Cache, key_of, stamp_of
from dshd.index.spending import Spending
from dshd.platform.spelling import plain
from dshd.sessions.entries import Entry

if TYPE_CHECKING:
    from dshd.index.digest import Digest

T = TypeVar("T")


class Database(Cache):
    VERSION = 4
    SCHEMA = """CREATE TABLE IF NOT EXISTS sessions
        (location BLOB PRIMARY KEY, stamp TEXT, error BLOB, moved_to BLOB, spending BLOB, digest BLOB);
        CREATE INDEX IF NOT EXISTS moves ON sessions (moved_to) WHERE moved_to IS NOT NULL"""

    def digests(self, entries: Sequence[Entry]) -> "list[Digest | str]":
        """For each log its digest, or why there is none."""
        from dshd.index.reading import digest_of

        return self._attempt(lambda db: [_digest(db, entry, digest_of) for entry in entries])

    def spendings(self, entries: Sequence[Entry]) -> list[Spending | str]:
        return self._attempt(partial(_spendings, entries))

    def moves(self) -> dict[str, str]:
        query = "SELECT location, moved_to FROM sessions WHERE moved_to IS NOT NULL"
        rows = self._attempt(lambda db: db.execute(query).fetchall())
        return {os.fsdecode(location): json.loads(workspace) for location, workspace in rows}

    def _read_on(self, db: sqlite3.Connection, entry: Entry, deadline: float) -> int | None:
        from dshd.index.reading import read_on

        [stored] = db.execute("SELECT digest FROM sessions WHERE location = ?", [key_of(entry)]).fetchone() or [None]
        read = read_on(entry, stored, deadline)
        stamp = stamp_of(entry) if read.offset is None and not read.error else None
        row = [key_of(entry), stamp, read.error, read.moved_to, read.spending, read.digest]
        db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)", row)
        return read.offset


def _digest(db: sqlite3.Connection, entry: Entry, parse: Callable[[bytes], T]) -> T | str:
    query = "SELECT digest, error FROM sessions WHERE location = ?"
    stored, error = db.execute(query, [key_of(entry)]).fetchone() or (None, None)
    return parse(stored) if stored else _why_not(entry, error)


def _spendings(entries: Sequence[Entry], db: sqlite3.Connection) -> list[Spending | str]:
    rows = db.execute("SELECT location, spending, error FROM sessions").fetchall()
    stored, errors = {row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows}
    return [
        _spending_of(found) if (found := stored.get(key_of(entry))) else _why_not(entry, errors.get(key_of(entry)))
        for entry in entries
    ]


def _why_not(entry: Entry, error: bytes | None) -> str:
    return (
        revived(json.loads(error)) if error else tr("{location}: could not be indexed", location=plain(entry.location))
    )


def _spending_of(stored: bytes) -> Spending:
    try:
        return msgspec.json.decode(stored, type=Spending)
    except msgspec.DecodeError:  # Half an emoji; see `codec.py`.
        return msgspec.convert(json.loads(stored), Spending)
