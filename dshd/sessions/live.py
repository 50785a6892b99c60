"""The sessions in memory, each caught up with its log whenever it is asked for.

Those that DSH is using are kept apart from those that someone only looked at, so a view never costs a hook its session.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from cachetools import LRUCache

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.sessions.catalog import MAX_HEADERS, Catalog
from dshd.sessions.cursor import Cursor
from dshd.sessions.entries import entry_in
from dshd.sessions.family import Families
from dshd.sessions.header import NEWEST_VERSION, Header
from dshd.sessions.lineage import Ancestor
from dshd.sessions.session import Reader, Session
from dshd.sessions.tail import Tail, UnreadableLogError

# In messages, of about 400 bytes each.
MAX_IN_USE = 160_000
MAX_VIEWED = 40_000
SESSION_OVERHEAD = 200
ALWAYS_IN_USE = 8  # However long they are: reading one again could take longer than the shim waits.

Readers = Callable[[Header, Sequence[Ancestor], bool], Sequence[Reader]]  # The flag says whether DSH is using it.


class LiveSessions:
    def __init__(self, catalog: Catalog, families: Families, readers: Readers) -> None:
        self.catalog, self.families = catalog, families
        self._readers = readers
        self._tell: Callable[[Path], None] = lambda log: None
        self._in_use: dict[Path, Tail[Session]] = {}  # Least recently used first, as are the others.
        self._viewed: dict[Path, Tail[Session]] = {}
        self._unseeded: set[Path] = set()  # Forks whose logs did not show yet where they began.
        self._paths: LRUCache[str, Path] = LRUCache(MAX_HEADERS)

    def __len__(self) -> int:
        return len(self._in_use) + len(self._viewed)

    @property
    def paths_in_use(self) -> list[Path]:
        return list(self._in_use)

    @property
    def in_memory(self) -> list[Session]:
        return [tail.fold for tail in (*self._in_use.values(), *self._viewed.values())]

    def when_used(self, tell: Callable[[Path], None]) -> None:
        self._tell = tell

    async def in_use(self, session_id: str) -> Session:
        """The hooks' way in: after the first call it touches no file but the log."""
        path = self._paths.get(session_id)
        # An older log is left behind when DSH migrates it.
        if not (path in self._in_use and self._in_use[path].fold.header.version == NEWEST_VERSION and path.exists()):
            if (entry := self.catalog.find(session_id)) is None:
                raise DshdError(tr("unknown session {session_id!r}", session_id=session_id), code="unknown-session")
            path = self._paths[session_id] = entry.path
        self._tell(path)
        return await self._load(path, self._in_use)

    async def named(self, name: str) -> Session:
        """The session that a user means by `name`."""
        return await self.at((await self.catalog.resolve(name)).path)

    async def at(self, path: Path) -> Session:
        return await self._load(path, self._in_use if path in self._in_use else self._viewed)

    async def _load(self, path: Path, shelf: dict[Path, Tail[Session]]) -> Session:
        known = self._known(path)
        if known is None or path in self._unseeded:
            opened = await self._open(path, shelf is self._in_use)
            known = (
                opened if self._known(path) is known else self._known(path) or opened
            )  # Another may have been first.
        self._viewed.pop(path, None)
        shelf = self._in_use if self._in_use.pop(path, None) else shelf
        shelf[path] = known
        try:
            session = await known.catch_up()
        except UnreadableLogError:
            shelf.pop(path, None)
            raise
        _shrink(shelf, *((MAX_IN_USE, ALWAYS_IN_USE) if shelf is self._in_use else (MAX_VIEWED, 1)))
        return session

    def _known(self, path: Path) -> Tail[Session] | None:
        return self._in_use.get(path) or self._viewed.get(path)

    async def _open(self, path: Path, in_use: bool) -> Tail[Session]:
        ancestors: list[Ancestor] = []
        if (entry := entry_in(path.parent)) and self.catalog.header(entry).is_fork:
            is_seeded = (await self.families.lineage(entry)).inherited_seq >= 0
            ancestors = await self.families.ancestors(entry)
            self._unseeded = self._unseeded - {path} if is_seeded else self._unseeded | {path}
        descent = await self.families.descent(entry) if entry else []

        def start(header: Header, cursor: Cursor) -> Session:
            return Session(header, cursor, ancestors, self._readers(header, ancestors, in_use), descent)

        return Tail(path, start)


def _shrink(shelf: dict[Path, Tail[Session]], limit: int, kept: int) -> None:
    while len(shelf) > kept and sum([tail.fold.message_count + SESSION_OVERHEAD for tail in shelf.values()]) > limit:
        del shelf[next(iter(shelf))]
