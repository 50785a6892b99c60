"""Find a session's ancestors and forks. A fork keeps its parent's workspace, and so its project folder."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache

from dshd.sessions.catalog import MAX_HEADERS, Catalog, Entry
from dshd.sessions.lineage import Ancestor, Lineage
from dshd.sessions.tail import Tail, UnreadableLogError, catch_up

MAX_FORK_DEPTH = 100


class Families:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._tails: LRUCache[str, Tail[Lineage]] = LRUCache(MAX_HEADERS)

    async def ancestors(self, log: Path, own: Lineage, deleted: Mapping[str, str]) -> tuple[list[Ancestor], bool]:
        """From the parent upward, and whether every log on the way was there.

        `deleted` gives the ids of sessions that are gone, by their signatures.
        """
        line: list[Ancestor] = []
        complete, shared = True, own.inherited_turns
        fork: Lineage | None = own
        while fork and fork.header.is_fork and len(line) < MAX_FORK_DEPTH:
            sources, fork = self._sources(log.parent.parent, fork, deleted), None
            async for ancestor, lineage in sources:
                complete &= lineage is not None
                if ancestor and ancestor.session_id not in dict(line):
                    line.append(Ancestor(ancestor.session_id, shared := min(shared, ancestor.shared_turns)))
                    if fork := lineage:  # Its own log tells the rest.
                        break
        return line, complete

    async def forks(self, log: Path, own: Lineage) -> AsyncIterator[tuple[Entry, Lineage]]:
        """The other forks in a session's family, newest first. Not all of them need descend from it."""
        for entry, header in self._catalog.readable(self._catalog.newest_first(log.parent.parent)):
            if header.is_fork and header.id != own.header.id:
                with suppress(UnreadableLogError):
                    if header.parent == own.header.id or await self._family_of(entry) == own.family:
                        yield entry, await self.lineage(entry)

    async def lineage(self, entry: Entry) -> Lineage:
        """Only a fork has to be read to its end, as any fork point may turn out not to be the last."""
        await self._family_of(entry)
        tail = self._tails[entry.location]
        return (await catch_up(tail)).state if tail.state.header.is_fork else tail.state

    async def _sources(
        self, project: Path, own: Lineage, deleted: Mapping[str, str]
    ) -> AsyncIterator[tuple[Ancestor | None, Lineage | None]]:
        """Who a fork copied from, nearest first, as far as that can still be told."""
        if parent := own.header.parent:
            lineage = None
            with suppress(UnreadableLogError):
                lineage = await self.lineage(entry) if (entry := self._catalog.find(parent)) else None
            yield Ancestor(parent, own.inherited_turns), lineage
        for signature, last_turn in reversed(own.copied):
            author = await self._author(project, signature, own.family)
            session_id = author.header.id if author else deleted.get(signature)
            yield Ancestor(session_id, last_turn) if session_id else None, author

    async def _author(self, project: Path, signature: str, family: str | None) -> Lineage | None:
        for entry, header in self._catalog.readable(self._catalog.newest_first(project)):
            with suppress(UnreadableLogError):
                if header.is_fork == (signature != family) and await self._family_of(entry) == family:
                    lineage = await self.lineage(entry)
                    if lineage.signature == signature:
                        return lineage
        return None

    async def _family_of(self, entry: Entry) -> str | None:
        """Reads no further than the log's first message."""
        tail = self._tails.get(entry.location)
        if tail is None or tail.inode != entry.inode:
            tail = self._tails[entry.location] = Tail(entry.path, Lineage)
            await asyncio.sleep(0)
        while tail.state.family is None and tail.step():
            pass
        return tail.state.family
