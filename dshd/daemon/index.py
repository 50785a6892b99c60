"""The turn index: folds of recently used logs, in bounded memory, caught up before every answer."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from cachetools import LRUCache

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.daemon.conversation import Conversation
from dshd.sessions.catalog import Catalog, Entry
from dshd.sessions.events import NEWEST_VERSION, Header
from dshd.sessions.tail import Tail, UnreadableLogError, catch_up
from dshd.sessions.turns import Session

MAX_BYTES = 64 << 20
MAX_SUMMARIES = 10_000

Followed = Tail[Conversation]


class Index:
    def __init__(self, catalog: Catalog, start: Callable[[Header], Conversation]) -> None:
        self.catalog = catalog
        self._start = start
        # One session above the bound may have it all, or it could not be served.
        self._tails: LRUCache[Path, Followed] = LRUCache(MAX_BYTES, lambda tail: min(MAX_BYTES, tail.state.size_bytes))
        self._paths: LRUCache[str, Path] = LRUCache(MAX_SUMMARIES)
        self._summaries: LRUCache[Entry, Json] = LRUCache(MAX_SUMMARIES)

    def __len__(self) -> int:
        return len(self._tails)

    async def load(self, path: Path) -> Followed:
        tail = self._tails.get(path)
        if tail is None:
            tail = self._tails[path] = Tail(path, self._start)
        try:
            await catch_up(tail)
        except UnreadableLogError:
            self._tails.pop(path, None)
            raise
        self._tails[path] = tail  # Weighs it again.
        return tail

    async def named(self, name: str) -> Followed:
        """The session that a user means by `name`."""
        return await self.load(self.catalog.resolve(name).path)

    async def by_id(self, session_id: str) -> Followed:
        """The hooks' way in: after the first call it touches no file but the log."""
        if path := self._paths.get(session_id):
            try:
                return await self.load(path)
            except UnreadableLogError:
                self._paths.pop(session_id, None)
        entry = self.catalog.find(session_id)
        if entry is None:
            raise DshdError(f"unknown session {session_id!r}", code="unknown-session")
        tail = await self.load(entry.path)
        if tail.state.session.header.version == NEWEST_VERSION:  # An older log is left behind when DSH migrates it.
            self._paths[session_id] = tail.path
        return tail

    async def summary(self, entry: Entry) -> Json:
        """A session's line in the list. Listing must not push the sessions in use out of memory."""
        if (known := self._summaries.get(entry)) is not None:
            return known
        if entry.path in self._tails:
            followed = await self.load(entry.path)
            session, problem = followed.state.session, followed.problem
        else:
            tail = await catch_up(Tail(entry.path, Session))
            session, problem = tail.state, tail.problem
            await asyncio.sleep(0)
        header = session.header
        summary = self._summaries[entry] = {
            "id": header.id,
            "cwd": header.cwd,
            "title": session.title or None,
            "turns": len(session.turns),
            "usage": session.usage.to_json(),
            "ownUsage": session.own_usage.to_json(),
            "modifiedAt": entry.modified_ns // 1_000_000,
            "formatVersion": header.version,
            "parent": header.parent,
            "fork": header.is_fork,
            "subagent": header.is_subagent,
            "problem": problem,
        }
        return summary
