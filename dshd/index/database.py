"""The index's file. For one thread; several processes may share it."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from dshd.base import codec
from dshd.index.digest import Digest, is_digested
from dshd.platform.files import open_private
from dshd.sessions.catalog import Entry
from dshd.sessions.events import Usage
from dshd.sessions.tail import Tail, UnreadableLogError

VERSION = 1
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS sessions (
    id INTEGER PRIMARY KEY, location BLOB UNIQUE NOT NULL, stamp TEXT, digest BLOB, error BLOB);
CREATE TABLE IF NOT EXISTS turns (
    session INTEGER REFERENCES sessions ON DELETE CASCADE, turn INTEGER, started_ms INTEGER, ending TEXT,
    PRIMARY KEY (session, turn)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS requests (
    session INTEGER REFERENCES sessions ON DELETE CASCADE, seq INTEGER, turn INTEGER, time_ms INTEGER, model TEXT,
    is_compaction INTEGER, input INTEGER, cache_read INTEGER, cache_write INTEGER, output INTEGER);
CREATE INDEX IF NOT EXISTS requests_by_session ON requests (session, seq);
PRAGMA user_version = {VERSION};
"""
USAGE = """
SELECT total(input), total(cache_read), total(cache_write), total(output)
FROM requests WHERE session = ? AND seq > ? AND NOT is_compaction
"""
TRANSACTION_S = 0.05
BUSY_WAIT_S = 10

T = TypeVar("T")


class Summary(NamedTuple):
    digest: Digest
    turns: int
    usage: Usage
    own_usage: Usage


class Database:
    def __init__(self, path: Path | None) -> None:
        """With no path, or a file that cannot be written, it is held in memory."""
        self._path = path
        self._in_memory: sqlite3.Connection | None = None

    def outdated(self, entries: Sequence[Entry]) -> list[Entry]:
        """One that could not be read is tried again, as a change of permissions does not show in its stamp."""
        query = "SELECT 1 FROM sessions WHERE location = ? AND stamp = ? AND error IS NULL"
        return self._attempt(
            lambda db: [e for e in entries if not db.execute(query, [os.fsencode(e.location), _stamp(e)]).fetchone()]
        )

    def advance(self, entries: Sequence[Entry]) -> tuple[int, int]:
        """Read on for a moment. Gives how many of these logs are done, and how far the next has been read."""

        def read(db: sqlite3.Connection) -> tuple[int, int]:
            deadline = time.monotonic() + TRANSACTION_S
            db.execute("BEGIN IMMEDIATE")
            for done, entry in enumerate(entries):
                if (offset := _read_on(db, entry, deadline)) is not None:
                    return done, offset
                if time.monotonic() > deadline:
                    return done + 1, 0
            return len(entries), 0

        return self._attempt(read)

    def summaries(self, entries: Sequence[Entry]) -> list[Summary | str | None]:
        """For each log its summary, or why it cannot be read, or None if the index does not have it."""
        return self._attempt(lambda db: [_summary(db, entry) for entry in entries])

    def keep_only(self, entries: Iterable[Entry]) -> None:
        def forget(db: sqlite3.Connection) -> None:
            gone = {row[0] for row in db.execute("SELECT location FROM sessions")} - present
            db.executemany("DELETE FROM sessions WHERE location = ?", [(location,) for location in gone])

        present = {os.fsencode(entry.location) for entry in entries}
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
    db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) not in (0, VERSION):
        raise ValueError("the index is another version's")
    db.executescript("" if version else SCHEMA)
    return db


def _stamp(entry: Entry) -> str:
    return f"{entry.inode} {entry.size} {entry.modified_ns}"


def _digest(data: bytes) -> Digest:
    return msgspec.convert(codec.loads(data), Digest)


def _read_on(db: sqlite3.Connection, entry: Entry, deadline: float) -> int | None:
    """The offset reached, or None at the log's end."""
    location = os.fsencode(entry.location)
    db.execute("INSERT OR IGNORE INTO sessions (location) VALUES (?)", [location])
    key, stored = db.execute("SELECT id, digest FROM sessions WHERE location = ?", [location]).fetchone()
    known, digest, error, more = stored and _digest(stored), None, None, False
    try:
        tail = Tail(entry.path, Digest.start, (known.cursor, known) if known else None, is_digested)
        while (more := tail.step()) and time.monotonic() < deadline:
            pass
        digest = tail.fold
    except UnreadableLogError as unreadable:
        error, more = codec.dumps(unreadable.message), False
    if known and digest is not known:  # The log was rewritten.
        db.execute("DELETE FROM turns WHERE session = ?", [key])
        db.execute("DELETE FROM requests WHERE session = ?", [key])
    if digest:
        turns = [(key, turn, ms, ending and _text(ending)) for turn, (ms, ending) in digest.turns.items()]
        db.executemany("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?)", turns)
        requests = [
            (key, b.seq, turn, b.time_ms, _text(b.model), b.is_compaction, *b.usage) for turn, b in digest.requests
        ]
        db.executemany("INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", requests)
    state = digest and codec.dumps(msgspec.to_builtins(digest.without_rows()))
    db.execute(
        "UPDATE sessions SET stamp = ?, digest = ?, error = ? WHERE id = ?",
        [None if more else _stamp(entry), state, error, key],
    )
    return digest.cursor.offset if digest and more else None


def _text(text: str) -> str:
    return codec.utf8(text).decode()


def _summary(db: sqlite3.Connection, entry: Entry) -> Summary | str | None:
    query = "SELECT id, digest, error FROM sessions WHERE location = ? AND stamp IS NOT NULL"
    key, stored, error = db.execute(query, [os.fsencode(entry.location)]).fetchone() or (None, None, None)
    if stored is None:
        return str(codec.loads(error)) if error else None
    digest = _digest(stored)
    usage, own = (Usage(*map(int, db.execute(USAGE, [key, after]).fetchone())) for after in (-1, digest.inherited_seq))
    return Summary(digest, db.execute("SELECT count(*) FROM turns WHERE session = ?", [key]).fetchone()[0], usage, own)
