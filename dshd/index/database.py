"""The index's file. For one thread; several processes may share it.

The code that reads logs is imported only when one has changed, as that takes longer than all the rest of `cost`.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from dshd.index.messages import Progress
from dshd.index.spending import Spending
from dshd.platform.files import open_private
from dshd.platform.spelling import plain
from dshd.sessions.entries import Entry

if TYPE_CHECKING:
    from dshd.index.digest import Digest

VERSION = 2
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS sessions (location BLOB PRIMARY KEY, stamp TEXT, error BLOB, spending BLOB, digest BLOB);
PRAGMA user_version = {VERSION};
"""
TRANSACTION_S = 0.05
BUSY_WAIT_S = 10

T = TypeVar("T")


class Database:
    def __init__(self, path: Path | None) -> None:
        """With no path, or a file that cannot be written, it is held in memory."""
        self._path = path
        self._in_memory: sqlite3.Connection | None = None

    def catch_up(self, entries: Sequence[Entry]) -> Iterator[Progress]:
        """Each step reads for a moment. A log that could not be read is tried again, as permissions leave no stamp."""
        known = self._attempt(lambda db: dict(db.execute("SELECT location, stamp FROM sessions")))
        waiting = [entry for entry in entries if known.get(_key(entry)) != _stamp(entry)]
        total = sum(entry.size for entry in waiting)
        while waiting:
            done, offset = self._attempt(partial(_advance, waiting))
            waiting = waiting[done:]
            yield Progress(total - sum(entry.size for entry in waiting) + offset, total)

    def digests(self, entries: Sequence[Entry]) -> "list[Digest | str]":
        """For each log its digest, or why there is none."""
        from dshd.index.reading import digest_of

        return self._attempt(lambda db: [_digest(db, entry, digest_of) for entry in entries])

    def spendings(self, entries: Sequence[Entry]) -> list[Spending | str]:
        return self._attempt(partial(_spendings, entries))

    def keep_only(self, entries: Iterable[Entry]) -> None:
        def forget(db: sqlite3.Connection) -> None:
            gone = {row[0] for row in db.execute("SELECT location FROM sessions")} - present
            db.executemany("DELETE FROM sessions WHERE location = ?", [(location,) for location in gone])

        present = set(map(_key, entries))
        self._attempt(forget)

    def _attempt(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """A cache that fails is thrown away; if a new one fails too, the disk will not do.

        The file is closed after each job, as Windows could not delete it otherwise.
        """
        if self._path and not self._in_memory:
            for _ in range(2):
                try:
                    # To open it ourselves while SQLite has it would lose SQLite's locks, so only a missing one is.
                    if not self._path.exists():
                        os.close(open_private(self._path, os.O_RDWR))
                    with closing(sqlite3.connect(self._path, BUSY_WAIT_S)) as db, _prepared(db):
                        return job(db)
                except (sqlite3.DatabaseError, msgspec.MsgspecError, ValueError, TypeError, OSError):
                    with suppress(OSError):
                        self._path.unlink()
        self._in_memory = self._in_memory or _prepared(sqlite3.connect(":memory:"))
        with self._in_memory as db:
            return job(db)


def _prepared(db: sqlite3.Connection) -> sqlite3.Connection:
    db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) not in (0, VERSION):
        raise ValueError("the index is another version's")
    db.executescript("" if version else SCHEMA)
    return db


def _stamp(entry: Entry) -> str:
    return f"{entry.inode} {entry.size} {entry.modified_ns}"


def _key(entry: Entry) -> bytes:
    return os.fsencode(entry.location)


def _advance(entries: Sequence[Entry], db: sqlite3.Connection) -> tuple[int, int]:
    """How many of these logs are done, and how far the next has been read."""
    from dshd.index.reading import read_on

    deadline = time.monotonic() + TRANSACTION_S
    db.execute("BEGIN IMMEDIATE")
    for done, entry in enumerate(entries):
        [stored] = db.execute("SELECT digest FROM sessions WHERE location = ?", [_key(entry)]).fetchone() or [None]
        read = read_on(entry, stored, deadline)
        stamp = _stamp(entry) if read.offset is None and not read.error else None
        row = [_key(entry), stamp, read.error, read.spending, read.digest]
        db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)
        if read.offset is not None:
            return done, read.offset
        if time.monotonic() > deadline:
            return done + 1, 0
    return len(entries), 0


def _digest(db: sqlite3.Connection, entry: Entry, parse: Callable[[bytes], T]) -> T | str:
    query = "SELECT digest, error FROM sessions WHERE location = ?"
    stored, error = db.execute(query, [_key(entry)]).fetchone() or (None, None)
    return parse(stored) if stored else _why_not(entry, error)


def _spendings(entries: Sequence[Entry], db: sqlite3.Connection) -> list[Spending | str]:
    rows = db.execute("SELECT location, spending, error FROM sessions").fetchall()
    stored, errors = {row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows}
    return [
        _spending_of(found) if (found := stored.get(_key(entry))) else _why_not(entry, errors.get(_key(entry)))
        for entry in entries
    ]


def _why_not(entry: Entry, error: bytes | None) -> str:
    return str(json.loads(error)) if error else f"{plain(entry.location)}: could not be indexed"


def _spending_of(stored: bytes) -> Spending:
    try:
        return msgspec.json.decode(stored, type=Spending)
    except msgspec.DecodeError:  # Half an emoji; see `codec.py`.
        return msgspec.convert(json.loads(stored), Spending)
