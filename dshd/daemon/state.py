"""What the operations work on. The daemon has one for its lifetime; without a daemon, a command makes its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from dshd.daemon.conversation import Conversation
from dshd.daemon.index import Index
from dshd.paths import Home
from dshd.scalpel.rules import InForce, Rules, in_force, parse_rules
from dshd.sessions.catalog import Catalog
from dshd.sessions.turns import Session
from dshd.settings import Settings, parse_settings
from dshd.userfile import LastGood


class State:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.catalog = Catalog(home.sessions)
        self.index = Index(self.catalog, Conversation)
        self.rules: LastGood[Rules] = LastGood(home.rules, home.last_good, parse_rules, {})
        self.settings = LastGood(home.settings, home.last_good, parse_settings, Settings())
        self.user_files: tuple[LastGood[Any], ...] = (self.rules, self.settings)
        # The daemon connects these to its log and its watcher.
        self.on_failure: Callable[[str, BaseException], None] = lambda event, error: None
        self.on_active: Callable[[Path], None] = lambda log: None

    async def rules_for(self, session: Session) -> InForce:
        ancestors = await self.index.ancestors(session)
        return in_force(self.rules.current(), session.header.id, ancestors)
