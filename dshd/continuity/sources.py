"""Find the session that a workspace's note is to come from, and keep the live state that makes that quick."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from dshd import __version__
from dshd.base import codec
from dshd.base.paths import Home
from dshd.continuity import saved
from dshd.continuity.changes import Effort
from dshd.continuity.choice import RIVAL_WITHIN_MS, RIVALS, Choice, choose
from dshd.continuity.neighbours import Neighbour
from dshd.continuity.work import Work, derive
from dshd.scalpel.planner import Planner
from dshd.scalpel.rules import Rule, Rules
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import UnreadableLogError, read_contents
from dshd.sessions.workspace_list import archived_ids
from dshd.store.lastgood import LastGood

SESSIONS_SEARCHED = 50


async def work_of(session: Session, rule: Rule) -> Work | None:
    return await asyncio.to_thread(derive, session, rule, partial(read_contents, session))


@dataclass(frozen=True)
class Sources:
    home: Home
    sessions: LiveSessions
    rules: LastGood[Rules]
    planner: Planner
    _saved_at: WeakKeyDictionary[Session, object] = field(default_factory=WeakKeyDictionary)

    async def last_work(self, neighbours: Sequence[Neighbour]) -> Choice | None:
        archived, live = archived_ids(self.home), self._live_state(neighbours)
        candidates = [other for other in neighbours if other.active_ms and other.header.id not in archived]
        works: list[Work] = []
        for other in candidates[:SESSIONS_SEARCHED]:
            worked_ms = [work.time_ms for work in works if work.effort == Effort.WORKED]
            is_later = not worked_ms or other.active_ms > max(worked_ms)
            if not is_later and (len(worked_ms) > RIVALS or other.active_ms < max(worked_ms) - RIVAL_WITHIN_MS):
                break
            if work := await self._work_in(other, live):
                works.append(work)
        choice = choose(works)
        return choice and choice._replace(work=await self.with_goal(choice.work, neighbours))

    async def with_goal(self, work: Work, neighbours: Sequence[Neighbour]) -> Work:
        """A session that only said "continue", and got no note, went on with the work that was the last then."""
        began_ms = next((other.began_ms for other in neighbours if other.header.id == work.session_id), 0)
        earlier = [other for other in neighbours if other.active_ms <= began_ms and other.header.id != work.session_id]
        before = None if work.goal else await self.last_work(earlier)
        return replace(work, goal=before.work.goal) if before else work

    async def keep_current(self, session: Session) -> None:
        """Update the workspace's live state if a turn has ended, or the rules have changed, since the last time."""
        is_idle, cursor = session.last_turn.ending is not None, session.cursor
        moment = (session.last_closed_turn, self.rules.generation, is_idle and cursor.offset)
        if moment != self._saved_at.get(session):
            self._saved_at[session], basis = moment, self._basis(cursor.inode, cursor.offset)
            work = await work_of(session, self.planner.rules_for(session).rule)
            if moment == self._saved_at.get(session):
                snapshot = saved.Snapshot(basis, work) if work else None
                saved.update_live_state(self.home, session.header.cwd or "", session.id, snapshot)

    def _live_state(self, neighbours: Sequence[Neighbour]) -> dict[tuple[str, str], Work]:
        live = saved.load(self.home, saved.LiveState, neighbours[0].header.cwd or "") if neighbours else None
        return {(item.work.session_id, item.basis): item.work for item in live.sessions} if live else {}

    async def _work_in(self, other: Neighbour, live: dict[tuple[str, str], Work]) -> Work | None:
        work = live.get((other.header.id, self._basis(other.entry.inode, other.entry.size)))
        with suppress(UnreadableLogError):
            if work is None:
                session = await self.sessions.at(other.entry.path)
                work = await work_of(session, self.planner.rules_for(session).rule)
        return work and replace(work, time_ms=min(work.time_ms, other.active_ms))

    def _basis(self, inode: int, size: int) -> str:
        """With the release, as what another derived may hold a secret that this one would hide."""
        rules = [(key, str(rule.entry())) for key, rule in sorted(self.rules.current().items())]
        return codec.digest(f"{__version__} {inode} {size} {rules}")
