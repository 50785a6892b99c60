"""Find out what the rules take out of a session, at the least cost."""

from contextlib import suppress
from dataclasses import dataclass

from dshd.scalpel.rules import NO_TURNS, Rule, Rules, in_force
from dshd.search.audience import RuledSession
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry
from dshd.sessions.family import Families
from dshd.sessions.header import Header
from dshd.sessions.ids import bare_id
from dshd.sessions.live import LiveSessions
from dshd.sessions.tail import UnreadableLogError
from dshd.store.lastgood import LastGood


@dataclass(frozen=True)
class RuleLookup:
    catalog: Catalog
    families: Families
    sessions: LiveSessions
    rules: LastGood[Rules]

    async def ruled_session(self, entry: Entry, header: Header) -> RuledSession:
        """Without reading the log, unless a rule may hold for it."""
        rules, ancestors, turns = self.rules.current(), [], NO_TURNS
        with suppress(UnreadableLogError):
            ancestors = await self.families.ancestors(entry) if rules and header.is_fork else []
            if any(rules.get(bare_id(name), Rule()).marks for name in (header.id, *dict(ancestors))):
                turns = (await self.sessions.at(entry.path)).turns
        return RuledSession(header, ancestors, in_force(rules, header.id, ancestors, turns).rule if rules else Rule())

    async def asker_of(self, session_id: str | None) -> tuple[Entry, RuledSession] | None:
        """None if this home has no such session, as when a model tries dshd on another."""
        catalog = self.catalog
        entry = catalog.find(session_id or "")
        return (entry, await self.ruled_session(entry, catalog.header(entry))) if entry else None
