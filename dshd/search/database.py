"""The search index's file: each passage once as text, and once as the set of its trigrams."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import msgspec

from dshd.base import codec
from dshd.index.cache import Cache, key_of, stamp_of
from dshd.platform.spelling import workspace_identity
from dshd.search.passages import Passage, Passages, is_searched
from dshd.search.query import expression, indexed, matches
from dshd.sessions.entries import Entry
from dshd.sessions.tail import Tail, UnreadableLogError

# What was said is looked through apart from what was run, of which there is so much more.
TIERS = {"prompt": "said", "answer": "said", "summary": "said", "call": "ran", "result": "ran"}

T = TypeVar("T")


class SearchDatabase(Cache):
    VERSION = 1
    SCHEMA = """PRAGMA auto_vacuum = FULL;
        CREATE TABLE IF NOT EXISTS sessions (id INTEGER PRIMARY KEY, location BLOB UNIQUE, stamp TEXT, error BLOB);
        CREATE TABLE IF NOT EXISTS folds (session INTEGER PRIMARY KEY, fold BLOB);
        CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, session, turn, time_ms, kind, tool, text);
        CREATE INDEX IF NOT EXISTS passages_by_session ON passages (session);
        CREATE VIRTUAL TABLE IF NOT EXISTS trigrams
            USING fts5(text, content = '', columnsize = 0, detail = none, tokenize = 'trigram case_sensitive 1')"""

    def look(self, entries: Sequence[Entry], job: "Callable[[Shelves], T]") -> T:
        return self._attempt(lambda db: job(Shelves(db, entries)))

    def _read_on(self, db: sqlite3.Connection, entry: Entry, deadline: float) -> int | None:
        location = key_of(entry)
        known, error, more = _fold_at(db, location), None, False
        try:
            tail = Tail(entry.path, Passages, (known.cursor, known) if known else None, is_searched)
            while (more := tail.step()) and time.monotonic() < deadline:
                pass
            fold = tail.fold
        except UnreadableLogError as unreadable:
            fold, error, more = None, codec.dumps(unreadable.message), False
        if fold is not known:  # The log was rewritten.
            self._forget(db, location)
        db.execute("INSERT OR IGNORE INTO sessions (location) VALUES (?)", [location])
        stamp = None if more or error else stamp_of(entry)
        db.execute("UPDATE sessions SET stamp = ?, error = ? WHERE location = ?", [stamp, error, location])
        if fold:
            _store(db, _number_of(db, location), fold)
        return fold.cursor.offset if fold and more else None

    def _forget(self, db: sqlite3.Connection, location: bytes) -> None:
        if fold := _fold_at(db, location):
            number = _number_of(db, location)
            rows = db.execute("SELECT id, kind, text FROM passages WHERE session = ? ORDER BY id", [number]).fetchall()
            db.executemany(
                "INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', ?, ?)",
                ((row, _indexed(fold, kind, text)) for row, kind, text in rows),
            )
            for table in ("passages", "folds"):
                db.execute(f"DELETE FROM {table} WHERE session = ?", [number])
        super()._forget(db, location)


def _number_of(db: sqlite3.Connection, location: bytes) -> int:
    return int(db.execute("SELECT id FROM sessions WHERE location = ?", [location]).fetchone()[0])


def _fold_at(db: sqlite3.Connection, location: bytes) -> Passages | None:
    row = db.execute("SELECT fold FROM folds JOIN sessions ON session = id WHERE location = ?", [location]).fetchone()
    return msgspec.convert(codec.loads(row[0]), Passages) if row else None


def _indexed(fold: Passages, kind: str, text: str) -> str:
    return indexed(text, [TIERS[kind], workspace_identity(fold.header.cwd)])


def _store(db: sqlite3.Connection, number: int, fold: Passages) -> None:
    first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM passages").fetchone()[0]
    new, fold.new = list(enumerate(fold.new, first)), []
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", ((row, number, *item) for row, item in new))
    texts = ((row, _indexed(fold, item.kind, item.text)) for row, item in new)
    db.executemany("INSERT INTO trigrams (rowid, text) VALUES (?, ?)", texts)
    db.execute("INSERT OR REPLACE INTO folds VALUES (?, ?)", [number, codec.dumps(msgspec.to_builtins(fold))])


class Shelves:
    """The index while it is open, as far as it is about these logs."""

    def __init__(self, db: sqlite3.Connection, entries: Sequence[Entry]) -> None:
        db.execute("BEGIN")
        rows = {row[0]: row for row in db.execute("SELECT location, id, stamp, error FROM sessions")}
        found = [(entry, rows.get(key_of(entry), (b"", 0, None, None))) for entry in entries]
        self._db, self._entries = db, {row[1]: entry for entry, row in found}
        self.behind = [entry for entry, row in found if row[2] != stamp_of(entry)]
        self.errors = [str(codec.loads(row[3])) for _, row in found if row[3]]

    def fold_of(self, entry: Entry) -> Passages | None:
        return _fold_at(self._db, key_of(entry))

    def prompts_of(self, entry: Entry) -> list[str]:
        query = "SELECT text FROM passages WHERE session = ? AND kind = 'prompt'"
        return [row[0] for row in self._db.execute(query, [_number_of(self._db, key_of(entry))])]

    def with_words(self, words: Sequence[str], workspace: str | None) -> "list[Iterator[tuple[Entry, Passage]]]":
        """A stream for each tier, what was indexed last coming first."""
        stream = partial(self._stream, words)
        return [stream([tier, *filter(None, [workspace])]) for tier in dict.fromkeys(TIERS.values())]

    def _stream(self, words: Sequence[str], tags: list[str]) -> Iterator[tuple[Entry, Passage]]:
        query = """SELECT session, turn, time_ms, kind, tool, passages.text FROM trigrams
            JOIN passages ON id = trigrams.rowid WHERE trigrams MATCH ? ORDER BY trigrams.rowid DESC"""
        for number, *fields in self._db.execute(query, [expression(words, tags)]):
            if number in self._entries and matches(words, fields[-1]):
                yield self._entries[number], Passage(*fields)
