"""Carrying work into a new session: the live state, the step-start hook and the hand-over."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec

from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.settings import InjectSettings
from dshd.base.text import signed
from dshd.continuity import gate, handoff, note, saved
from dshd.continuity.intent import classify
from dshd.continuity.work import Work, derive
from dshd.costs.stats import report
from dshd.daemon import params
from dshd.daemon.booking import settle_active
from dshd.daemon.conversation import Conversation
from dshd.daemon.index import Followed
from dshd.daemon.state import State
from dshd.sessions.catalog import Entry
from dshd.sessions.events import Header
from dshd.sessions.tail import UnreadableLogError

SESSIONS_SEARCHED = 20


def _basis(state: State, inode: int, size: int) -> str:
    return codec.digest(f"{inode} {size} {sorted(state.rules.current().items())}")


async def _work_of(state: State, followed: Followed) -> Work | None:
    session = followed.state.session
    return derive(session, (await state.rules_for(followed)).drop, followed.text_of)


async def keep_current(state: State, followed: Followed) -> None:
    """Update the workspace's live state if a turn has ended, or the rules have changed, since the last time."""
    conversation, session = followed.state, followed.state.session
    cwd = session.header.cwd
    if cwd is None or session.header.is_subagent:
        return
    _spend_if_shown(state, conversation)
    idle = session.last_turn.ending is not None
    moment = (session.last_closed_turn, state.rules.generation, idle and followed.offset)
    if moment != conversation.live_state_moment:
        conversation.live_state_moment = moment
        work = await _work_of(state, followed)
        snapshot = saved.Snapshot(_basis(state, followed.inode, followed.offset), work) if work else None
        saved.update_live_state(state.home, cwd, session.header.id, snapshot)


def _spend_if_shown(state: State, conversation: Conversation) -> bool:
    """A hand-over is spent when a log shows it, and not when it is offered."""
    cwd = conversation.session.header.cwd or ""
    waiting = saved.load(state.home, saved.Handoff, cwd) if conversation.notes else None
    since = [sent.text for sent in conversation.notes if waiting and sent.time_ms >= waiting.saved_ms]
    if waiting and any(handoff.title(waiting.session_id) in text for text in since):
        saved.spend_handoff(state.home, cwd)
        return True
    return False


async def _neighbours(state: State, own: Followed) -> AsyncIterator[tuple[Entry, Header]]:
    """The user's other sessions in this workspace, newest first. Two workspaces can share a project folder."""
    mine, found = own.state.session.header, 0
    for entry, header in state.catalog.readable(state.catalog.newest_first(own.path.parent.parent)):
        if header.cwd == mine.cwd and header.id != mine.id and not header.is_subagent:
            yield entry, header
            if (found := found + 1) == SESSIONS_SEARCHED:
                return
        await asyncio.sleep(0)


async def _last_work(state: State, own: Followed) -> Work | None:
    live = saved.load(state.home, saved.LiveState, own.state.session.header.cwd or "")
    known = {(item.work.session_id, item.basis): item.work for item in live.sessions} if live else {}
    async for entry, header in _neighbours(state, own):
        with suppress(UnreadableLogError):
            work = known.get((header.id, _basis(state, entry.inode, entry.size)))
            if work := work or await _work_of(state, await state.index.load(entry.path)):
                return msgspec.structs.replace(work, time_ms=min(work.time_ms, entry.modified_ns // 1_000_000))
    return None


async def _waiting_handoff(state: State, own: Followed) -> str | None:
    waiting = saved.load(state.home, saved.Handoff, own.state.session.header.cwd or "")
    if waiting is None:
        return None
    async for entry, _ in _neighbours(state, own):  # The watcher may not have seen it used yet.
        if entry.modified_ns // 1_000_000 < waiting.saved_ms - 2000:
            break
        with suppress(UnreadableLogError):
            if _spend_if_shown(state, (await state.index.load(entry.path)).state):
                return None
    if state.catalog.find(waiting.session_id) is None:
        return waiting.text
    try:
        fresh = await hand_over(state, params.OneSession(session=waiting.session_id))
    except DshdError:
        return None
    # A turn that was dropped since must not come back this way.
    return waiting.text if fresh["dropTurns"] == waiting.dropped else str(fresh["forNextSession"])


async def step_start(state: State, query: params.StepStart) -> Json:
    """The caller's text only decides whether there is a note. What the note says comes from logs."""
    if state.logs_are_stale:
        return {}
    own = await state.index.by_id(query.session_id)
    conversation, settings, now = own.state, state.settings.current().inject, now_ms()
    number = conversation.human_messages + 1
    if not gate.is_open(settings, conversation.session, number, conversation.notes):
        return {}
    if number == 1 and (text := await _waiting_handoff(state, own)):
        return {"text": text}
    asked = gate.asks_for_it(settings, classify(query.text))
    work = await _last_work(state, own) if asked or (number == 1 and settings.first_message) else None
    if work is None or not (asked or gate.is_recent(settings, work, now)):
        return {}
    ledger_line = await _ledger_line(state, settings, now)
    text = note.compose(work, now, settings.max_chars, with_ledger=settings.ledger_summary, ledger_line=ledger_line)
    return {"text": text} if text and not gate.was_just_sent(settings, text, conversation.notes, now) else {}


async def _ledger_line(state: State, settings: InjectSettings, now: int) -> str:
    if not settings.ledger_summary:
        return ""
    await settle_active(state)
    if now - await state.books.last_summary_ms() < settings.ledger_summary_minutes * gate.MINUTE_MS:
        return ""
    net = report(await state.books.rows(), state.settings.current().ledger)["net"]
    return f"dshd net {signed(net)} tokens"


async def hand_over(state: State, query: params.OneSession) -> Json:
    followed = await state.index.named(query.session)
    session = followed.state.session
    if session.header.is_subagent:
        message = "that is a subagent's session, and its prompts are not yours"
        raise DshdError(message, fix=f"hand over its parent, {session.header.parent}")
    work = await _work_of(state, followed)
    if work is None:
        raise DshdError(f"{session.header.id} has no work to hand over", fix="choose another; see `dshd sessions`")
    dropped = (await state.rules_for(followed)).drop
    decided = handoff.decisions(session, dropped, followed.text_of)
    limit = state.settings.current().inject.handoff_max_chars
    return {
        "sessionId": session.header.id,
        "cwd": session.header.cwd,
        "dropTurns": dropped.to_json(),
        "warnings": state.warnings_about(followed),
        "markdown": handoff.markdown(work, decided),
        "forNextSession": handoff.markdown(work, decided, limit).encode(errors="replace").decode(),
    }
