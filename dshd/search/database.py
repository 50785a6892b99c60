"""The search index's file: each passage once as text, and once as the set of its trigrams.

A passage's number starts with its minute, counted downward, as FTS5 reads fastest in ascending order and the latest
are wanted first.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import msgspec

from dshd.base import codec, language
from dshd.base.clock import MINUTE_MS
from dshd.index.cache import Cache, key_of, stamp_of
from dshd.platform.spelling import workspace_identity
from dshd.search.passages import Passage, Passages, searched_events
from dshd.search.query import expression, indexed
from dshd.sessions.entries import Entry
from dshd.sessions.tail import Tail, UnreadableLogError
from dshd.sessions.usage import LARGEST

# What was said is looked through apart from what was run, which would otherwise crowd it out.
TIERS = {"said": ("prompt", "answer", "summary", "title"), "ran": ("call", "result"), "changed": ("change",)}
SLOTS_A_MINUTE = 1 << 20
TRIGRAMS = "fts5(text, content = '', columnsize = 0, detail = none, tokenize = 'trigram case_sensitive 1')"

T = TypeVar("T")
Row = tuple[int, Passage]


class Scope(NamedTuple):
    workspace: str | None = None
    since_ms: int = 0
    until_ms: int = LARGEST

    @property
    def numbers(self) -> tuple[int, int]:
        return _end_of_minute(self.until_ms) - SLOTS_A_MINUTE, _end_of_minute(self.since_ms)


class Contents(NamedTuple):
    """How one edition of the index stands with some logs."""

    edition: int
    entries: Sequence[Entry]
    by_number: dict[int, Entry]
    behind: list[Entry]
    errors: list[str]
    folds: dict[Entry, Passages | None]  # The folds that have been read so far.


class SearchDatabase(Cache):
    VERSION = 3
    SCHEMA = f"""PRAGMA auto_vacuum = FULL;
        CREATE TABLE IF NOT EXISTS edition AS SELECT random() AS number;
        CREATE TABLE IF NOT EXISTS sessions (id INTEGER PRIMARY KEY, location BLOB UNIQUE, stamp, error, fold);
        CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, session, turn, time_ms, kind, tool, text);
        CREATE INDEX IF NOT EXISTS passages_by_session ON passages (session);
        {"; ".join(f"CREATE VIRTUAL TABLE IF NOT EXISTS {tier} USING {TRIGRAMS}" for tier in TIERS)}"""

    _contents: Contents | None = None

    def look(self, entries: Sequence[Entry], job: "Callable[[OpenIndex], T]") -> T:
        def opened(db: sqlite3.Connection) -> T:
            db.execute("BEGIN")
            [edition] = db.execute("SELECT number FROM edition").fetchone()
            if not self._contents or self._contents[:2] != (edition, entries):
                self._contents = _contents(db, edition, entries)
            return job(OpenIndex(db, self._contents))

        return self._attempt(opened)

    def _read_on(self, db: sqlite3.Connection, entry: Entry, deadline: float) -> int | None:
        location = key_of(entry)
        known, error, more = _fold_at(db, location), None, False
        try:
            tail = Tail(entry.path, Passages, (known.cursor, known) if known else None, searched_events)
            while (more := tail.step()) and time.monotonic() < deadline:
                pass
            fold = tail.fold
        except UnreadableLogError as unreadable:
            fold, error, more = None, codec.dumps(language.stored(unreadable.message)), False
        if fold is not known:  # The log was rewritten.
            self._forget(db, location)
        db.execute("INSERT OR IGNORE INTO sessions (location) VALUES (?)", [location])
        if fold:
            _store(db, _number_of(db, location), fold)
        stamp = None if more or error else stamp_of(entry)
        state = fold and codec.dumps(msgspec.to_builtins(fold, enc_hook=str))
        db.execute(
            "UPDATE sessions SET stamp = ?, error = ?, fold = ? WHERE location = ?", [stamp, error, state, location]
        )
        db.execute("UPDATE edition SET number = random()")
        return fold.cursor.offset if fold and more else None

    def _forget(self, db: sqlite3.Connection, location: bytes) -> None:
        if fold := _fold_at(db, location):
            query = "SELECT id, turn, time_ms, kind, tool, text FROM passages WHERE session = ? ORDER BY id"
            number = _number_of(db, location)
            rows = [(row, Passage(*fields)) for row, *fields in db.execute(query, [number])]
            _index(db, "INSERT INTO {0} ({0}, rowid, text) VALUES ('delete', ?, ?)", rows, fold)
            db.execute("DELETE FROM passages WHERE session = ?", [number])
        db.execute("UPDATE edition SET number = random()")
        super()._forget(db, location)


def _number_of(db: sqlite3.Connection, location: bytes) -> int:
    return int(db.execute("SELECT id FROM sessions WHERE location = ?", [location]).fetchone()[0])


def _fold_at(db: sqlite3.Connection, location: bytes) -> Passages | None:
    [stored] = db.execute("SELECT fold FROM sessions WHERE location = ?", [location]).fetchone() or [None]
    return msgspec.convert(codec.loads(stored), Passages) if stored else None


def _end_of_minute(time_ms: int) -> int:
    """The passages of that minute have the numbers just below this."""
    return (-(time_ms // MINUTE_MS)) * SLOTS_A_MINUTE


def _store(db: sqlite3.Connection, number: int, fold: Passages) -> None:
    lowest: dict[int, int] = {}
    rows: list[Row] = []
    for passage in fold.new:
        end = _end_of_minute(passage.time_ms)
        if end not in lowest:
            query = "SELECT coalesce(min(id), ?1) FROM passages WHERE id < ?1 AND id >= ?1 - ?2"
            [lowest[end]] = db.execute(query, [end, SLOTS_A_MINUTE]).fetchone()
        lowest[end] -= 1
        rows.append((lowest[end], passage))
    rows.sort()
    fold.new = []
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", ((row, number, *item) for row, item in rows))
    _index(db, "INSERT INTO {0} (rowid, text) VALUES (?, ?)", rows, fold)


def _index(db: sqlite3.Connection, statement: str, rows: Sequence[Row], fold: Passages) -> None:
    workspace = workspace_identity(fold.header.cwd)
    for tier, kinds in TIERS.items():
        texts = ((row, indexed(passage.text, workspace)) for row, passage in rows if passage.kind in kinds)
        db.executemany(statement.format(tier), texts)


def _contents(db: sqlite3.Connection, edition: int, entries: Sequence[Entry]) -> Contents:
    rows = {row[0]: row for row in db.execute("SELECT location, id, stamp, error FROM sessions")}
    found = [(entry, rows.get(key_of(entry), (b"", 0, None, None))) for entry in entries]
    behind = [entry for entry, row in found if row[2] != stamp_of(entry)]
    errors = [language.revived(codec.loads(row[3])) for _, row in found if row[3]]
    return Contents(edition, entries, {row[1]: entry for entry, row in found}, behind, errors, {})


class OpenIndex(NamedTuple):
    db: sqlite3.Connection
    contents: Contents

    def fold_of(self, entry: Entry) -> Passages | None:
        folds = self.contents.folds
        if entry not in folds:
            folds[entry] = _fold_at(self.db, key_of(entry))
        return folds[entry]

    def prompts_of(self, entry: Entry) -> list[str]:
        query = "SELECT text FROM passages WHERE session = ? AND kind = 'prompt'"
        return [row[0] for row in self.db.execute(query, [_number_of(self.db, key_of(entry))])]

    def candidates(self, tier: str, words: Sequence[str], scope: Scope) -> Iterator[tuple[Entry, Passage]]:
        """The latest first."""
        if asked := expression(words, scope.workspace):
            query = f"JOIN {tier}(?) ON id = {tier}.rowid WHERE {tier}.rowid BETWEEN ? AND ? ORDER BY {tier}.rowid"
            return self._passages(query, [asked, *scope.numbers], scope)
        query = "WHERE id BETWEEN ? AND ? AND kind IN (SELECT value FROM json_each(?)) ORDER BY id"
        return self._passages(query, [*scope.numbers, json.dumps(TIERS[tier])], scope)

    def numbers_with(self, tier: str, word: str, scope: Scope, most: int) -> list[int]:
        """Of the latest passages that may have the word."""
        asked = expression([word], scope.workspace)
        query = f"SELECT rowid FROM {tier}(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?"
        return [row[0] for row in self.db.execute(query, [asked, *scope.numbers, most])] if asked else []

    def numbered(self, numbers: Sequence[int], scope: Scope) -> Iterator[tuple[Entry, Passage]]:
        """In the order given."""
        return self._passages("JOIN json_each(?) ON passages.id = value ORDER BY key", [json.dumps(numbers)], scope)

    def _passages(self, query: str, values: Sequence[object], scope: Scope) -> Iterator[tuple[Entry, Passage]]:
        entries = self.contents.by_number
        for row in self.db.execute(
            f"SELECT session, turn, time_ms, kind, tool, passages.text FROM passages {query}", values
        ):
            if row[0] in entries and scope.since_ms <= row[2] <= scope.until_ms:
                yield entries[row[0]], Passage._make(row[1:])
