"""List sessions from the index."""

from collections.abc import Callable, Sequence, Set
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cachetools import LRUCache

from dshd.base.language import revived
from dshd.index.keeper import Keeper
from dshd.index.messages import TRIES, SessionList, SessionRow
from dshd.sessions.catalog import MAX_HEADERS, Catalog
from dshd.sessions.entries import Entry
from dshd.sessions.family import Families

if TYPE_CHECKING:
    from dshd.index.database import Database
    from dshd.index.digest import Digest
    from dshd.index.spending import Found, Indexed

T = TypeVar("T")


def _open(record_folder: Path, path: Path | None) -> "Database":
    from dshd.index.database import Database
    from dshd.index.record import Record

    return Database(path, Record(record_folder))


class Index:
    def __init__(self, path: Path | None, record_folder: Path, catalog: Catalog, families: Families) -> None:
        self._catalog, self._families = catalog, families
        self.keeper = Keeper(path, partial(_open, record_folder))
        self._remembered: LRUCache[str, tuple[Entry | None, Indexed | str]] = LRUCache(MAX_HEADERS)

    async def sessions(self, entries: Sequence[Entry], most: int | None) -> tuple[SessionList, list[Entry]]:
        """With the logs of the rows."""
        waiting, limit, skipped = entries, len(entries) if most is None else most, []
        rows: dict[Entry, SessionRow] = {}
        while batch := waiting[: limit - len(rows)]:
            for entry, digest in zip(batch, await self.digests(batch), strict=True):
                if isinstance(digest, str):
                    skipped.append(digest)
                else:
                    rows[entry] = await self._row(entry, digest)
            waiting = waiting[len(batch) :]
        return SessionList(list(rows.values()), skipped, len(entries) - len(skipped)), list(rows)

    async def digests(self, entries: Sequence[Entry]) -> "list[Digest | str]":
        return await self._ask(entries, lambda database: database.digests(entries))

    async def known_moves(self) -> dict[str, str]:
        """The workspace that DSH moved a session to, by its log's location. No log is read for this."""
        return await self.keeper.ask(lambda database: database.moves())

    async def indexed(self, entries: Sequence[Entry]) -> "list[Indexed | str]":
        known = {entry: self._remembered.get(entry.location, (None, "")) for entry in entries}
        changed = [entry for entry, (as_of, row) in known.items() if as_of != entry or isinstance(row, str)]
        if changed:
            for entry, row in zip(changed, await self._ask(changed, lambda db: db.indexed(changed)), strict=True):
                known[entry] = self._remembered[entry.location] = entry, row
        return [known[entry][1] for entry in entries]

    async def spendings(self, entries: Sequence[Entry], passed_over: Set[str] = frozenset()) -> "Found":
        """Of these logs and of deleted sessions. `passed_over` has the folder names of all other logs."""
        rows = await self.indexed(entries)
        return await self.keeper.ask(lambda database: database.with_deleted(rows, passed_over))

    async def _ask(self, entries: Sequence[Entry], query: "Callable[[Database], list[T]]") -> list[T]:
        for _ in range(TRIES):
            await self.keeper.read(entries)
            rows = await self.keeper.ask(query)
            if not any(isinstance(row, str) for row in rows):
                break
        return rows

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
            created_at=header.created_ms,
            modified_at=entry.modified_ns // 1_000_000,
            format_version=header.version,
            parent=parent,
            fork=header.is_fork,
            subagent=header.is_subagent,
            problem=digest.cursor.problem and revived(digest.cursor.problem),
            prompt=digest.first_prompt,
        )
