"""Keep the index up with the logs, in a thread of its own, and list sessions from it."""

import asyncio
import time
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from dshd.base.tasks import Worker
from dshd.index.messages import ListSessions, Progress, SessionList, SessionRow, ShowProgress
from dshd.platform.spelling import plain
from dshd.sessions.catalog import Catalog, Entry
from dshd.sessions.family import Families

if TYPE_CHECKING:
    from dshd.index.database import Database, Summary

TRIES = 3
REST_RATIO = 2  # In the background it rests twice as long as it works.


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
            for _ in range(TRIES):  # The index may be thrown away at any moment.
                await self._read(batch, is_awaited=True)
                if None not in (summaries := await self._worker.run(partial(self._database.summaries, batch))):
                    break
            for entry, summary in zip(batch, summaries, strict=True):
                if summary is None or isinstance(summary, str):
                    skipped.append(summary or f"{plain(entry.location)}: could not be indexed")
                else:
                    rows.append(await self._row(entry, summary))
            waiting = waiting[len(batch) :]
        return SessionList(rows, skipped, len(entries) - len(skipped))

    async def _read(self, entries: Sequence[Entry], *, is_awaited: bool) -> None:
        waiting = await self._worker.run(lambda: self._database.outdated(entries))
        total = sum(entry.size for entry in waiting)
        while waiting:
            started = time.monotonic()
            done, offset = await self._worker.run(partial(self._database.advance, waiting))
            waiting = waiting[done:]
            if is_awaited:
                left = sum(entry.size for entry in waiting) - offset
                self._progress = Progress(total - left, total) if waiting else Progress()
            else:
                await asyncio.sleep(REST_RATIO * (time.monotonic() - started))

    async def _row(self, entry: Entry, summary: "Summary") -> SessionRow:
        header, parent = summary.digest.header, summary.digest.header.parent
        if header.is_fork and not parent:
            parent = next(iter(dict(await self._families.ancestors(entry))), None)
        return SessionRow(
            id=header.id,
            cwd=header.cwd,
            title=summary.digest.title or None,
            turns=summary.turns,
            usage=summary.usage.to_json(),
            own_usage=summary.own_usage.to_json(),
            modified_at=entry.modified_ns // 1_000_000,
            format_version=header.version,
            parent=parent,
            fork=header.is_fork,
            subagent=header.is_subagent,
            problem=summary.digest.cursor.problem,
        )
