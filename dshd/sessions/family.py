"""Find a session's ancestors and forks. A fork keeps its parent's workspace, and so its project folder."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from cachetools import LRUCache

from dshd.sessions.catalog import MAX_HEADERS, Catalog
from dshd.sessions.entries import Entry
from dshd.sessions.lineage import Ancestor, Lineage
from dshd.sessions.tail import Tail, UnreadableLogError

MAX_FORK_DEPTH = 100


class Fork(NamedTuple):
    id: str
    path: Path
    ancestors: list[Ancestor]


class Remembered(Protocol):
    """What is known of sessions whose logs are gone."""

    def ids_by_signature(self) -> Mapping[str, str]: ...

    def ancestors_of(self, session_id: str) -> list[Ancestor]: ...


class Families:
    def __init__(self, catalog: Catalog, remembered: Remembered) -> None:
        self._catalog, self._remembered = catalog, remembered
        self._tails: LRUCache[str, Tail[Lineage]] = LRUCache(MAX_HEADERS)
        self._ancestors: LRUCache[tuple[str, int], list[Ancestor]] = LRUCache(MAX_HEADERS)

    async def ancestors(self, entry: Entry) -> list[Ancestor]:
        """From the parent upward."""
        own = await self.lineage(entry)
        key = (entry.location, own.inherited_seq)
        if (line := self._ancestors.get(key)) is None:
            line, complete = await self._trace(entry.path, own, {})
            if not complete:
                line, _ = await self._trace(entry.path, own, self._remembered.ids_by_signature())
                line = max(line, self._remembered.ancestors_of(own.header.id), key=len)
            self._ancestors[key] = line
        return line

    async def descent(self, entry: Entry) -> list[str]:
        """The session's id, then those of the sessions that it is a fork or a subagent of, the nearest first."""
        header = self._catalog.header(entry)
        ids = [header.id]
        while header.is_subagent and header.parent and header.parent not in ids:
            ids.append(header.parent)
            if (parent := self._catalog.find(header.parent)) is None:
                return ids
            try:
                entry, header = parent, self._catalog.header(parent)
            except UnreadableLogError:
                return ids
        ancestors = await self.ancestors(entry) if header.is_fork else []
        return ids + [ancestor.session_id for ancestor in ancestors]

    async def forks(self, entry: Entry) -> list[Fork]:
        """Every fork that descends from a session, the nearest first."""
        own, family, found = self._catalog.header(entry), await self._family_of(entry), []
        async for other, header in self._catalog.readable(entry.path.parent.parent):
            with suppress(UnreadableLogError):
                if header.is_fork and (header.parent == own.id or await self._family_of(other) == family):
                    found.append(Fork(header.id, other.path, await self.ancestors(other)))
        return sorted((fork for fork in found if own.id in dict(fork.ancestors)), key=lambda fork: len(fork.ancestors))

    async def _trace(self, log: Path, own: Lineage, deleted: Mapping[str, str]) -> tuple[list[Ancestor], bool]:
        """The line, and whether every log on the way was there."""
        line: list[Ancestor] = []
        complete, shared = True, own.inherited_turns
        fork: Lineage | None = own
        while fork and fork.header.is_fork and len(line) < MAX_FORK_DEPTH:
            sources, fork = self._sources(log.parent.parent, fork, deleted), None
            async for ancestor, lineage in sources:
                complete &= lineage is not None
                if ancestor and ancestor.session_id not in dict(line):
                    shared = min(shared, ancestor.shared_turns)
                    line.append(Ancestor(ancestor.session_id, shared))
                    if fork := lineage:  # Its own log tells the rest.
                        break
        return line, complete

    async def lineage(self, entry: Entry) -> Lineage:
        """Only a fork has to be read to its end, as any fork point may turn out not to be the last."""
        await self._family_of(entry)
        tail = self._tails[entry.location]
        return await tail.catch_up() if tail.fold.header.is_fork else tail.fold

    async def _sources(
        self, project: Path, own: Lineage, deleted: Mapping[str, str]
    ) -> AsyncIterator[tuple[Ancestor | None, Lineage | None]]:
        """Who a fork copied from, nearest first, as far as that can still be told."""
        if parent := own.header.parent:
            lineage = None
            with suppress(UnreadableLogError):
                entry = self._catalog.find(parent)
                lineage = await self.lineage(entry) if entry else None
            yield Ancestor(parent, own.inherited_turns), lineage
        for signature, last_turn in reversed(own.copied):
            author = await self._author(project, signature, own.family)
            session_id = author.header.id if author else deleted.get(signature)
            yield Ancestor(session_id, last_turn) if session_id else None, author

    async def _author(self, project: Path, signature: str, family: str | None) -> Lineage | None:
        async for entry, header in self._catalog.readable(project):
            with suppress(UnreadableLogError):
                if header.is_fork == (signature != family) and await self._family_of(entry) == family:
                    lineage = await self.lineage(entry)
                    if lineage.signature == signature:
                        return lineage
        return None

    async def _family_of(self, entry: Entry) -> str | None:
        """Reads no further than the log's first message."""
        tail = self._tails.get(entry.location)
        if tail is None or tail.cursor.inode != entry.inode:
            tail = self._tails[entry.location] = Tail(entry.path, lambda header, _: Lineage(header))
            await asyncio.sleep(0)
        while tail.fold.family is None and tail.step():
            pass
        return tail.fold.family
