"""Carry work into a new session: the live state, the step-start hook and the hand-over."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

import msgspec

from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.base.settings import InjectSettings, Settings
from dshd.base.text import signed
from dshd.continuity import gate, handoff, note, saved
from dshd.continuity.intent import classify
from dshd.continuity.messages import HandOver, Note, ShowHandOver, StepStart
from dshd.continuity.work import Work, derive
from dshd.costs.ledger import Ledger
from dshd.costs.messages import ShowStats
from dshd.platform.spelling import workspace_identity
from dshd.scalpel.planner import Planner
from dshd.sessions.entries import Entry
from dshd.sessions.events import Header
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import UnreadableLogError, read_text
from dshd.store.lastgood import LastGood

SESSIONS_SEARCHED = 20


@dataclass(frozen=True)
class Continuity:
    home: Home
    sessions: LiveSessions
    settings: LastGood[Settings]
    planner: Planner
    ledger: Ledger
    _saved_at: WeakKeyDictionary[Session, object] = field(default_factory=WeakKeyDictionary)

    async def step_start(self, request: StepStart) -> Note:
        """The caller's text only decides whether there is a note. What the note says comes from logs."""
        session = await self.sessions.in_use(request.session_id)
        settings, now, is_first = self.settings.current().inject, now_ms(), not session.user_messages
        if not gate.is_open(settings, session):
            return Note()
        if is_first and (text := await self._waiting_handoff(session)):
            return Note(text)
        asked = gate.asks_for_it(settings, classify(request.text))
        work = await self._last_work(session) if asked or (is_first and settings.first_message) else None
        if work is None or not (asked or gate.is_recent(settings, work, now)):
            return Note()
        line = await self._ledger_line(settings, now)
        text = note.compose(work, now, settings.max_chars, with_ledger=settings.ledger_summary, ledger_line=line)
        return Note(text) if text and not gate.was_just_sent(settings, text, session.notes, now) else Note()

    async def hand_over(self, request: ShowHandOver) -> HandOver:
        session = await self.sessions.named(request.session)
        if session.header.is_subagent:
            message = "that is a subagent's session, and its prompts are not yours"
            raise DshdError(message, fix=f"hand over its parent, {session.header.parent}")
        if (work := self._work_of(session)) is None:
            raise DshdError(f"{session.id} has no work to hand over", fix="choose another; see `dshd sessions`")
        dropped = self.planner.rules_for(session).rule.drop
        decided = handoff.decisions(session, dropped, partial(read_text, session))
        cut = codec.utf8(handoff.markdown(work, decided, self.settings.current().inject.handoff_max_chars)).decode()
        warnings = self.planner.warnings_about(session)
        return HandOver(
            session.id, session.header.cwd, dropped.to_json(), warnings, handoff.markdown(work, decided), cut
        )

    def keep_current(self, session: Session) -> None:
        """Update the workspace's live state if a turn has ended, or the rules have changed, since the last time."""
        cwd, cursor = session.header.cwd, session.cursor
        if cwd is None or session.header.is_subagent:
            return
        self._spend_if_shown(session)
        is_idle = session.last_turn.ending is not None
        moment = (session.last_closed_turn, self.planner.rules.generation, is_idle and cursor.offset)
        if moment != self._saved_at.get(session):
            self._saved_at[session], work = moment, self._work_of(session)
            snapshot = saved.Snapshot(self._basis(cursor.inode, cursor.offset), work) if work else None
            saved.update_live_state(self.home, cwd, session.id, snapshot)

    def _basis(self, inode: int, size: int) -> str:
        return codec.digest(f"{inode} {size} {sorted(self.planner.rules.current().items())}")

    def _work_of(self, session: Session) -> Work | None:
        return derive(session, self.planner.rules_for(session).rule.drop, partial(read_text, session))

    def _spend_if_shown(self, session: Session) -> bool:
        """A hand-over is spent when a log shows it, and not when it is offered."""
        cwd = session.header.cwd or ""
        waiting = saved.load(self.home, saved.Handoff, cwd) if session.notes else None
        since = [sent.text for sent in session.notes if waiting and sent.message.time_ms >= waiting.saved_ms]
        if waiting and any(handoff.title(waiting.session_id) in text for text in since):
            saved.spend_handoff(self.home, cwd)
            return True
        return False

    async def _neighbours(self, own: Session) -> AsyncIterator[tuple[Entry, Header]]:
        """The user's other sessions in this workspace, newest first. Two workspaces can share a project folder."""
        found, workspace = 0, workspace_identity(own.header.cwd)
        async for entry, header in self.sessions.catalog.readable(own.cursor.path.parent.parent):
            if workspace_identity(header.cwd) == workspace and header.id != own.id and not header.is_subagent:
                yield entry, header
                if (found := found + 1) == SESSIONS_SEARCHED:
                    return

    async def _last_work(self, own: Session) -> Work | None:
        live = saved.load(self.home, saved.LiveState, own.header.cwd or "")
        known = {(item.work.session_id, item.basis): item.work for item in live.sessions} if live else {}
        async for entry, header in self._neighbours(own):
            with suppress(UnreadableLogError):
                work = known.get((header.id, self._basis(entry.inode, entry.size)))
                if work := work or self._work_of(await self.sessions.at(entry.path)):
                    return msgspec.structs.replace(work, time_ms=min(work.time_ms, entry.modified_ns // 1_000_000))
        return None

    async def _waiting_handoff(self, own: Session) -> str | None:
        if (waiting := saved.load(self.home, saved.Handoff, own.header.cwd or "")) is None:
            return None
        async for entry, _ in self._neighbours(own):  # The watcher may not have seen it used yet.
            if entry.modified_ns // 1_000_000 < waiting.saved_ms - 2000:
                break
            with suppress(UnreadableLogError):
                if self._spend_if_shown(await self.sessions.at(entry.path)):
                    return None
        if self.sessions.catalog.find(waiting.session_id) is None:
            return waiting.text
        try:
            fresh = await self.hand_over(ShowHandOver(waiting.session_id))
        except DshdError:
            return None
        # A turn that was dropped since must not come back this way.
        return waiting.text if fresh.drop_turns == waiting.dropped else fresh.for_next_session

    async def _ledger_line(self, settings: InjectSettings, now: int) -> str:
        if not settings.ledger_summary:
            return ""
        net = (await self.ledger.stats(ShowStats())).net
        is_due = now - await self.ledger.last_summary_ms() >= settings.ledger_summary_minutes * gate.MINUTE_MS
        return f"dshd net {signed(net)} tokens" if is_due else ""
