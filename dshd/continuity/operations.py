"""Carry work into a new session: the step-start hook, the note's preview and the hand-over."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.base.text import signed
from dshd.continuity import gate, handoff, note, saved, waiting
from dshd.continuity.choice import Choice
from dshd.continuity.intent import classify
from dshd.continuity.messages import HandOver, NextNote, Note, ShowHandOver, ShowNote, StepStart
from dshd.continuity.neighbours import Neighbour, neighbours_in
from dshd.continuity.sources import Sources, work_of
from dshd.continuity.work import Work
from dshd.costs.ledger import Ledger
from dshd.index.workspaces import Workspaces, folders_up, real_identity
from dshd.platform.processes import typed_command
from dshd.scalpel.changes import existing
from dshd.scalpel.planner import Planner
from dshd.scalpel.rules import MAX_TURN, Rule
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import UnreadableLogError, read_contents
from dshd.store.lastgood import LastGood
from dshd.store.settings import InjectSettings, Settings


@dataclass(frozen=True)
class Continuity:
    home: Home
    sessions: LiveSessions
    settings: LastGood[Settings]
    planner: Planner
    ledger: Ledger
    workspaces: Workspaces
    sources: Sources

    async def step_start(self, request: StepStart) -> Note:
        """The caller's text only decides whether there is a note. What the note says comes from logs."""
        session = await self.sessions.in_use(request.session_id)
        settings, now, is_first = self.settings.current().inject, now_ms(), not session.user_messages
        if not gate.may_be_told(settings, session):
            return Note()
        if text := await self._handoff_for(session, settings, now):
            return Note(text)
        asked = gate.asks_for_it(settings, classify(request.text), is_first=is_first)
        if not gate.is_open(settings, session) or not (asked or (is_first and settings.first_message)):
            return Note()
        workspace = session.folders.workspace or ""
        choice = await self.sources.last_work(await self._around(session, workspace, is_new=True))
        if choice is None or not (asked or gate.is_recent(settings, choice.work, now)):
            return Note()
        text = await self._note(choice if asked else _facts_of(choice), workspace, on_path=request.on_path)
        return Note(text) if text and not gate.was_just_sent(settings, text, session.notes, now) else Note()

    async def next_note(self, request: ShowNote) -> NextNote:
        if request.session:
            session = await self.sessions.named(request.session)
            workspace = session.folders.workspace
        elif found := await self.workspaces.newest_in(request.folder or ""):
            session, workspace = await self.sessions.at(found.entry.path), found.workspace
        else:
            return NextNote()
        settings, now = self.settings.current().inject, now_ms()
        neighbours = await self._neighbours(session, workspace)
        reply = NextNote(workspace, session_id=session.id, given=session.notes[-1].text if session.notes else "")
        if not settings.enabled:
            reply.notices.append(
                tr("Notes are turned off: see `enabled` under [inject] in {settings}.", settings=self.home.settings)
            )
            return reply
        if pending := await self._pending(workspace or "", neighbours):
            reply.notices.append(waiting.notice(*pending, settings, now))
            if not (pending[1] or waiting.has_expired(pending[0], settings, now)):
                reply.text, reply.source = await self._text_of(pending[0]), pending[0].session_id
        if not reply.text:
            folder = workspace if request.session else request.folder
            choice = await self.sources.last_work(await self._around(session, workspace or "", is_new=False))
            if choice:
                reply.text, reply.source = await self._note(choice, folder or ""), choice.work.session_id
            if choice and settings.first_message and gate.is_recent(settings, choice.work, now):
                reply.unasked = await self._note(_facts_of(choice), folder or "")
            reply.only_if_asked = bool(choice and not reply.unasked)
        return reply

    async def hand_over(self, request: ShowHandOver) -> HandOver:
        session = await self.sessions.named(request.session)
        if session.header.is_subagent:
            message = tr("that is a subagent's session, and its prompts are not yours")
            raise DshdError(message, fix=tr("hand over its parent, {parent}", parent=session.header.parent))
        own, chosen = self.planner.rules_for(session).rule, existing(session, request.turns)
        rule = own | Rule(drop=Ranges.span(0, MAX_TURN) - chosen) if chosen else own
        if (work := await work_of(session, rule)) is None:
            raise DshdError(
                tr("{id} has no work to hand over in {turns}", id=session.id, turns=chosen.as_turns())
                if chosen
                else tr("{id} has no work to hand over", id=session.id),
                fix=tr("dropped turns are left out; see `{dshd} turns`"),
            )
        work = work if chosen or work.goal else await self.sources.with_goal(work, await self._neighbours(session))
        list_turns = handoff.chosen_turns if chosen else handoff.latest_requests
        turns = await asyncio.to_thread(list_turns, session, rule, partial(read_contents, session))
        render = partial(handoff.markdown, work, turns, await self._way_to_more(work))
        fitted = codec.utf8(render(self.settings.current().inject.handoff_max_chars)).decode()
        warnings = self.planner.warnings_about(session)
        if gone := chosen & own.drop:
            warnings.append(tr("left out, as dropped: {turns}", turns=gone.as_turns()))
        return HandOver(session.id, session.folders.workspace, own.drop.to_json(), warnings, render(), fitted)

    async def keep_current(self, session: Session) -> None:
        if session.header.cwd is not None and not session.header.is_subagent:
            await self.workspaces.note_move(session)
            self._spend_if_shown(session)
            await self.sources.keep_current(session)

    async def notices(self) -> list[str]:
        """On every hand-over that has not arrived. One that has expired is mentioned for as long again."""
        settings, now, notices = self.settings.current().inject, now_ms(), []
        for unspent in saved.handoffs(self.home):
            neighbours = await neighbours_in(self.workspaces, await self.workspaces.logs_of(unspent.cwd))
            if now - unspent.saved_ms > 2 * waiting.lifetime_ms(settings):
                with suppress(OSError):
                    saved.spend_handoff(self.home, unspent.cwd)
            elif pending := await self._pending(unspent.cwd, neighbours):
                notices.append(waiting.notice(*pending, settings, now))
        return notices

    async def _neighbours(self, session: Session, workspace: str | None = None) -> list[Neighbour]:
        """In the session's current workspace, unless another is named."""
        await self.workspaces.note_move(session)
        logs = await self.workspaces.logs_of(workspace or session.folders.workspace or "")
        return await neighbours_in(self.workspaces, logs)

    async def _around(self, session: Session, workspace: str, *, is_new: bool) -> list[Neighbour]:
        """The sessions that a note may come from."""
        await self.workspaces.note_move(session)
        logs = await self.workspaces.logs_around(workspace, apart_from=session.id if is_new else None)
        return await neighbours_in(self.workspaces, logs)

    def _spend_if_shown(self, session: Session) -> bool:
        """A hand-over is spent when a log shows it, and not when it is offered."""
        unspent = saved.load(self.home, saved.Handoff, session.folders.workspace or "") if session.notes else None
        if unspent is None or not waiting.is_shown_in(session, unspent):
            return False
        with suppress(OSError):  # The log will show it next time too.
            saved.spend_handoff(self.home, unspent.cwd)
        return True

    async def _pending(self, cwd: str, neighbours: list[Neighbour]) -> tuple[saved.Handoff, Neighbour | None] | None:
        """The workspace's hand-over if it has not arrived, and the session that it is for if that has begun."""
        if (unspent := saved.load(self.home, saved.Handoff, cwd)) is None:
            return None
        meant_for = waiting.addressee(unspent, neighbours)
        with suppress(UnreadableLogError):  # The watcher may not have seen it arrive yet.
            if meant_for and self._spend_if_shown(await self.sessions.at(meant_for.entry.path)):
                return None
        return unspent, meant_for

    async def _handoff_for(self, session: Session, settings: InjectSettings, now: int) -> str:
        unspent = saved.load(self.home, saved.Handoff, session.folders.workspace or "")
        if unspent is None or waiting.has_expired(unspent, settings, now):
            return ""
        pending = await self._pending(unspent.cwd, await self._neighbours(session))
        is_its_own = pending and (pending[1].header.id == session.id if pending[1] else not session.user_messages)
        return await self._text_of(unspent) if is_its_own else ""

    async def _text_of(self, unspent: saved.Handoff) -> str:
        """A turn that was dropped since must not come back this way."""
        if self.sessions.catalog.find(unspent.session_id) is None:
            return unspent.text
        try:
            source = await self.sessions.named(unspent.session_id)
            if self.planner.rules_for(source).rule.drop.to_json() == unspent.dropped:
                return unspent.text
            return (await self.hand_over(ShowHandOver(unspent.session_id, unspent.turns))).for_next_session
        except DshdError:
            return ""

    async def _note(self, choice: Choice, folder: str, *, on_path: bool = True) -> str:
        """For a new session in that folder."""
        (work, other), catalog, settings, now = choice, self.sessions.catalog, self.settings.current().inject, now_ms()
        source = catalog.find(work.session_id)
        cwd = (source and catalog.header(source).cwd) or ""
        setting = note.Setting(
            more=await self._way_to_more(work, on_path=on_path),
            folder=cwd if real_identity(cwd) in folders_up(folder)[1:] else "",
            other=note.other_in_words(await catalog.name_to_type(other.session_id), other) if other else "",
        )
        return note.compose(work, now, settings.max_chars, setting, await self._ledger_line(settings, now))

    async def _way_to_more(self, work: Work, *, on_path: bool = True) -> str:
        name = await self.sessions.catalog.name_to_type(work.session_id)
        return note.way_to_more(name, "" if on_path else typed_command(self.home))

    async def _ledger_line(self, settings: InjectSettings, now: int) -> str | None:
        if not settings.ledger_summary:
            return None
        net = await self.ledger.net_tokens()
        is_due = now - await self.ledger.last_summary_ms() >= settings.ledger_summary_minutes * gate.MINUTE_MS
        return f"dshd net {signed(net)} tokens" if is_due else ""


def _facts_of(choice: Choice) -> Choice:
    return Choice(note.facts_of(choice.work))
