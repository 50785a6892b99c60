"""What the operations work on. The daemon has one for its lifetime; without a daemon, a command makes its own."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from dshd import codec
from dshd.clock import now_ms
from dshd.daemon.conversation import Conversation
from dshd.daemon.index import Followed, Index
from dshd.ledger.books import Books
from dshd.paths import Home
from dshd.router.graph import Graph, parse_graph
from dshd.router.router import Router
from dshd.router.store import Store
from dshd.scalpel.rules import Ancestor, InForce, Rules, in_force, parse_rules
from dshd.sessions.catalog import Catalog
from dshd.sessions.events import folder_name
from dshd.sessions.turns import Session
from dshd.settings import Settings, parse_settings
from dshd.userfile import LastGood


class State:
    def __init__(self, home: Home, *, is_daemon: bool = False) -> None:
        self.home = home
        self.is_daemon = is_daemon  # Only the holder of the daemon's lock writes the ledger.
        self.started_ms = now_ms()
        self.catalog = Catalog(home.sessions)
        self.store = Store(home)
        self.books = Books(home)
        self.index = Index(self.catalog, lambda header: Conversation(header, self.store.record))
        self.rules: LastGood[Rules] = LastGood(home.rules, home.last_good, parse_rules, {})
        self.settings = LastGood(home.settings, home.last_good, parse_settings, Settings())
        self.graph: LastGood[Graph] = LastGood(home.graph, home.last_good, parse_graph, ())
        self.user_files: tuple[LastGood[Any], ...] = (self.rules, self.settings, self.graph)
        # The daemon connects these to its log and its watcher.
        self.on_failure: Callable[[str, BaseException], None] = lambda event, error: None
        self.on_active: Callable[[Path], None] = lambda session_folder: None
        self.active_logs: Callable[[], list[Path]] = list
        self._background: set[asyncio.Task[None]] = set()

    def router(self) -> Router:
        return Router(self.settings.current().router, self.graph.current(), self.store, self.on_failure)

    def later(self, work: Coroutine[None, None, None]) -> None:
        """Do something once the reply in hand has gone out."""
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    def answer_path(self, session_id: str) -> Path:
        """Named like the session's own folder, which DSH has already made safe and short enough."""
        return self.home.answers / folder_name(session_id)

    async def ancestors_of(self, session: Session) -> list[Ancestor]:
        """Where a log in the line is gone, the fork's saved answer remembers who stood above it."""
        line, complete = await self.index.ancestors(session)
        if not complete:
            with suppress(OSError, ValueError, KeyError, TypeError):
                saved = codec.loads(self.answer_path(session.header.id).read_bytes())["ancestors"]
                return max(line, [Ancestor(*ancestor) for ancestor in saved], key=len)
        return line

    async def rules_for(self, session: Session) -> InForce:
        ancestors = await self.ancestors_of(session)
        return in_force(self.rules.current(), session.header.id, ancestors)

    def warnings_about(self, followed: Followed) -> list[str]:
        """Why a view of this session may not be what the user expects."""
        damage = [f"the log is damaged: {followed.problem}"] if followed.problem else []
        self.rules.current()
        return damage + ([f"the last good rules hold: {self.rules.error.message}"] if self.rules.error else [])
