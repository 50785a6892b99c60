"""What the operations work on. The daemon has one for its lifetime; without a daemon, a command makes its own."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from cachetools import LRUCache

from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.base.paths import Home
from dshd.base.settings import RouterSettings, Settings, parse_settings
from dshd.costs.ledger import Books
from dshd.daemon.conversation import Conversation
from dshd.daemon.index import Followed, Index
from dshd.router.graph.nodes import Graph, parse_graph
from dshd.router.presets import preset_of
from dshd.router.router import Router
from dshd.scalpel.rules import InForce, Rules, in_force, parse_rules
from dshd.sessions.catalog import MAX_HEADERS, Catalog, Entry
from dshd.sessions.events import ID_PREFIX, Header, folder_name
from dshd.sessions.family import Families
from dshd.sessions.lineage import Ancestor, Lineage
from dshd.store.lastgood import LastGood
from dshd.store.originals import Originals

STALE_LOGS = "DSH keeps sessions in its SQLite store, so the logs are stale and dshd passes everything through"


class State:
    def __init__(self, home: Home, *, is_daemon: bool = False) -> None:
        self.home = home
        self.is_daemon = is_daemon  # Only the holder of the daemon's lock writes the ledger.
        self.started_ms = now_ms()
        self.catalog = Catalog(home.sessions)
        self.families = Families(self.catalog)
        self.store = Originals(home)
        self.books = Books(home)
        self.index = Index(self.catalog, lambda header: Conversation(header, self.store.receipt))
        self.rules: LastGood[Rules] = LastGood(home.rules, home.last_good, parse_rules, {})
        self.settings = LastGood(home.settings, home.last_good, parse_settings, Settings())
        self.graph: LastGood[Graph] = LastGood(home.graph, home.last_good, parse_graph, ())
        self.user_files: tuple[LastGood[Any], ...] = (self.rules, self.settings, self.graph)
        # The daemon connects these to its log and its watcher.
        self.on_failure: Callable[[str, BaseException], None] = lambda event, error: None
        self.on_active: Callable[[Path], None] = lambda session_folder: None
        self.active_logs: Callable[[], list[Path]] = list
        self._ancestors: LRUCache[tuple[Path, int, int], list[Ancestor]] = LRUCache(MAX_HEADERS)
        self._background: set[asyncio.Task[None]] = set()

    def router_settings(self, header: Header) -> RouterSettings:
        settings = self.settings.current().router
        return msgspec.structs.replace(settings, preset=preset_of(settings, header)) if settings.sessions else settings

    def router(self, header: Header) -> Router:
        return Router(self.router_settings(header), self.graph.current(), self.store, self.on_failure)

    def later(self, work: Coroutine[None, None, None]) -> None:
        """Do something once the reply in hand has gone out."""
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    def answer_path(self, session_id: str) -> Path:
        """Named like the session's own folder, which DSH has already made safe and short enough."""
        return self.home.answers / folder_name(session_id)

    def saved_answer(self, session_id: str) -> Json:
        with suppress(OSError, ValueError):
            if isinstance(saved := codec.loads(self.answer_path(session_id).read_bytes()), dict):
                return saved
        return {}

    async def ancestors_of(self, log: Path, lineage: Lineage) -> list[Ancestor]:
        """Where a log in the line is gone, the saved answers remember who wrote what, and who stood above whom."""
        if not lineage.header.is_fork:
            return []
        key = (log, lineage.inherited_seq, self.rules.generation)
        if (line := self._ancestors.get(key)) is None:
            line, complete = await self.families.ancestors(log, lineage, {})
            if not complete:
                line, _ = await self.families.ancestors(log, lineage, self._signatures_with_rules())
                with suppress(KeyError, TypeError):
                    saved = self.saved_answer(lineage.header.id)["ancestors"]
                    line = max(line, [Ancestor(*ancestor) for ancestor in saved], key=len)
            self._ancestors[key] = line
        return line

    def _signatures_with_rules(self) -> dict[str, str]:
        saved = [self.saved_answer(name) for key in self.rules.current() for name in (key, ID_PREFIX + key)]
        return {answer["signature"]: answer["sessionId"] for answer in saved if answer.get("signature")}

    async def forks_of(self, followed: Followed) -> list[tuple[Entry, list[Ancestor]]]:
        """Every fork that descends from a session, each with its ancestors, the nearest forks first."""
        own = followed.state.session.lineage
        family = [
            (entry, await self.ancestors_of(entry.path, lineage))
            async for entry, lineage in self.families.forks(followed.path, own)
        ]
        forks = [(entry, line) for entry, line in family if own.header.id in dict(line)]
        return sorted(forks, key=lambda fork: len(fork[1]))

    async def rules_for(self, followed: Followed) -> InForce:
        lineage = followed.state.session.lineage
        return in_force(self.rules.current(), lineage.header.id, await self.ancestors_of(followed.path, lineage))

    @property
    def logs_are_stale(self) -> bool:
        """With its SQLite store, DSH no longer writes the logs that dshd goes by."""
        return self.home.session_database.exists()

    def warnings_about(self, followed: Followed) -> list[str]:
        """Why a view of this session may not be what the user expects."""
        damage = [f"the log is damaged: {followed.problem}"] if followed.problem else []
        damage += [f"{STALE_LOGS}; see `dshd doctor`"] * self.logs_are_stale
        self.rules.current()
        return damage + ([f"the last good rules hold: {self.rules.error.message}"] if self.rules.error else [])
