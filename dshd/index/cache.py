"""A SQLite file that is kept up with the logs. For one thread; several processes may share it."""

import os
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

import msgspec

from dshd.index.messages import Progress
from dshd.platform.files import open_private
from dshd.sessions.entries import Entry

TRANSACTION_S = 0.05
BUSY_WAIT_S = 10

T = TypeVar("T")


def stamp_of(entry: Entry) -> str:
    return f"{entry.inode} {entry.size} {entry.modified_ns}"


def key_of(entry: Entry) -> bytes:
    return os.fsencode(entry.location)


class Cache(ABC):
    VERSION: ClassVar[int]
    SCHEMA: ClassVar[str]  # It has a table `sessions`, with a `location` and a `stamp` for each log.

    def __init__(self, path: Path | None) -> None:
        """With no path, or a file that cannot be written, it is held in memory."""
        self._path = path
        self._in_memory: sqlite3.Connection | None = None

    @abstractmethod
    def _read_on(self, db: sqlite3.Connection, entry: Entry, deadline: float) -> int | None:
        """How far the log has been read, or None if that is as far as it goes."""

    def _forget(self, db: sqlite3.Connection, location: bytes) -> None:
        db.execute("DELETE FROM sessions WHERE location = ?", [location])

    def behind(self, entries: Sequence[Entry]) -> list[Entry]:
        known = self._attempt(lambda db: dict(db.execute("SELECT location, stamp FROM sessions")))
        return [entry for entry in entries if known.get(key_of(entry)) != stamp_of(entry)]

    def catch_up(self, entries: Sequence[Entry]) -> Iterator[Progress]:
        """Each step reads for a moment. A log that could not be read is tried again, as permissions leave no stamp."""
        waiting = self.behind(entries)
        total = sum(entry.size for entry in waiting)
        while waiting:
            done, offset = self._attempt(partial(self._advance, waiting))
            waiting = waiting[done:]
            yield Progress(total - sum(entry.size for entry in waiting) + offset, total)

    def keep_only(self, entries: Iterable[Entry]) -> None:
        def forget(db: sqlite3.Connection) -> None:
            for location in {row[0] for row in db.execute("SELECT location FROM sessions")} - present:
                self._forget(db, location)

        present = set(map(key_of, entries))
        self._attempt(forget)

    def _advance(self, entries: Sequence[Entry], db: sqlite3.Connection) -> tuple[int, int]:
        """How many of these logs are done, and how far the next has been read."""
        deadline = time.monotonic() + TRANSACTION_S
        db.execute("BEGIN IMMEDIATE")
        for done, entry in enumerate(entries):
            [stamp] = db.execute("SELECT stamp FROM sessions WHERE location = ?", [key_of(entry)]).fetchone() or [None]
            # Another process may have read it meanwhile.
            offset = None if stamp == stamp_of(entry) else self._read_on(db, entry, deadline)
            if offset is not None:
                return done, offset
            if time.monotonic() > deadline:
                return done + 1, 0
        return len(entries), 0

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
                    with closing(sqlite3.connect(self._path, BUSY_WAIT_S)) as db, self._prepared(db):
                        return job(db)
                except (sqlite3.DatabaseError, msgspec.MsgspecError, ValueError, TypeError, OSError):
                    with suppress(OSError):
                        self._path.unlink()
        self._in_memory = self._in_memory or self._prepared(sqlite3.connect(":memory:"))
        with self._in_memory as db:
            return job(db)

    def _prepared(self, db: sqlite3.Connection) -> sqlite3.Connection:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) not in (0, self.VERSION):
            raise ValueError("the index is another version's")
        db.executescript("" if version else f"{self.SCHEMA}; PRAGMA user_version = {self.VERSION};")
        return db
