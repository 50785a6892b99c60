"""Keep the index up with the logs, in a thread of its own, and list sessions from it."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dshd.base.tasks import Worker
from dshd.index.messages import TRIES, ListSessions, Progress, SessionList, SessionRow, ShowProgress
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry
from dshd.sessions.family import Families

if TYPE_CHECKING:
    from dshd.index.database import Database
    from dshd.index.digest import Digest
    from dshd.index.spending import Spending

REST_RATIO = 2  # In the background it rests twice as long as it works.

T = TypeVar("T")


class Index:
    def __init__(self, path: Path | None, catalog: Catalog, families: Families) -> None:
        self._path, self._catalog, self._families = path, catalog, families
        self._worker = Worker()
        self._progress = Progress()
        self._filled_as: int | None = None

    @cached_property
    def _database(self) -> "Database":
        from dshd.index.database import Database  # SQLite is not needed to start.

        return Database(self._path)

    async def fill(self, entries: list[Entry]) -> None:
        """Given every log. An idle daemon comes by each minute, and must not pay for asking the index each time."""
        if (state := hash(tuple(entries))) != self._filled_as or not (self._path and self._path.exists()):
            await self._worker.run(lambda: self._database.keep_only(entries))
            await self._read(entries, is_awaited=False)
            self._filled_as = state

    async def progress(self, _request: ShowProgress) -> Progress:
        return self._progress

    async def sessions(self, request: ListSessions) -> SessionList:
        entries = waiting = await self._catalog.newest_first()
        limit, skipped = len(entries) if request.limit is None else request.limit, []
        rows: list[SessionRow] = []
        while batch := waiting[: limit - len(rows)]:
            for entry, digest in zip(batch, await self._ask(batch, self._database.digests), strict=True):
                if isinstance(digest, str):
                    skipped.append(digest)
                else:
                    rows.append(await self._row(entry, digest))
            waiting = waiting[len(batch) :]
        return SessionList(rows, skipped, len(entries) - len(skipped))

    async def spendings(self) -> "list[Spending | str]":
        return await self._ask(await self._catalog.newest_first(), self._database.spendings)

    async def _ask(self, entries: Sequence[Entry], query: Callable[[Sequence[Entry]], list[T]]) -> list[T]:
        for _ in range(TRIES):
            await self._read(entries, is_awaited=True)
            rows = await self._worker.run(partial(query, entries))
            if not any(isinstance(row, str) for row in rows):
                break
        return rows

    async def _read(self, entries: Sequence[Entry], *, is_awaited: bool) -> None:
        steps, started = self._database.catch_up(entries), time.monotonic()
        while progress := await self._worker.run(lambda: next(steps, None)):
            if is_awaited:
                self._progress = progress if progress.done < progress.total else Progress()
            else:
                await asyncio.sleep(REST_RATIO * (time.monotonic() - started))
                started = time.monotonic()

    async def _row(self, entry: Entry, digest: "Digest") -> SessionRow:
        header, parent = digest.header, digest.header.parent
        if header.is_fork and not parent:
            parent = next(iter(dict(await self._families.ancestors(entry))), None)
        return SessionRow(
            id=header.id,
            cwd=header.cwd,
            title=digest.title or None,
            turns=digest.turns,
            usage=digest.usage.to_json(),
            own_usage=digest.own_usage.to_json(),
            modified_at=entry.modified_ns // 1_000_000,
            format_version=header.version,
            parent=parent,
            fork=header.is_fork,
            subagent=header.is_subagent,
            problem=digest.cursor.problem,
        )
