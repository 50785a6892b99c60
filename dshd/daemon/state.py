"""What the operations work on. The daemon has one for its lifetime; without a daemon, a command makes its own."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from dshd.clock import now_ms
from dshd.daemon.conversation import Conversation
from dshd.daemon.index import Index
from dshd.ledger.books import Books
from dshd.paths import Home
from dshd.router.graph import Graph, parse_graph
from dshd.router.router import Router
from dshd.router.store import Store
from dshd.scalpel.rules import InForce, Rules, in_force, parse_rules
from dshd.sessions.catalog import Catalog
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

    async def rules_for(self, session: Session) -> InForce:
        ancestors = await self.index.ancestors(session)
        return in_force(self.rules.current(), session.header.id, ancestors)
