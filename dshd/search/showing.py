"""`show`."""

import asyncio
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.continuity.secrets import hide_keys, redact
from dshd.continuity.texts import Texts
from dshd.index.workspaces import Workspaces
from dshd.scalpel.changes import existing
from dshd.scalpel.planner import Planner
from dshd.scalpel.stubs import text_for
from dshd.search import transcript
from dshd.search.audience import RuledSession, finer_hidden_from, hidden_from, is_hidden
from dshd.search.lookup import RuleLookup
from dshd.search.messages import Shown, ShowTranscript, Transcript
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import read_contents
from dshd.sessions.tools import is_shell
from dshd.sessions.workspace_list import archived_ids


async def show(
    home: Home,
    sessions: LiveSessions,
    workspaces: Workspaces,
    lookup: RuleLookup,
    planner: Planner,
    request: ShowTranscript,
) -> Transcript:
    session, asker = await sessions.named(request.session), await lookup.asker_of(request.asker)
    ruled = RuledSession(session.header, session.ancestors, planner.rules_for(session).rule)
    if asker and not await _is_open_to(await sessions.at(asker[0].path), session, workspaces):
        raise DshdError(
            tr("that session is of another workspace"), fix=tr("the user can run this in their own terminal")
        )
    hidden = _hidden_from(asker[1], ruled, home) if asker else Ranges()
    taken_out = finer_hidden_from(asker[1], session, ruled) if asker else set()
    if request.as_sent:  # Its own cuts have their stubs there.
        plan = planner.plan_of(session)
        taken_out = {message for message in taken_out if not plan.takes(message)}
    chosen, read = existing(session, request.turns), partial(read_contents, session)
    messages = [
        message
        for message in transcript.messages_of(session, as_sent=request.as_sent, brief=request.brief)
        if (not chosen or message.turn in chosen) and message not in taken_out
        if not is_hidden(hidden, message.turn, is_compaction=message.part == "standing")
    ]
    if request.as_sent:
        comeback = planner.shelf_of(session).text_of(session, plan.comeback) if plan.comeback else ""
        sent = transcript.Sent(plan, partial(text_for, home=home), planner.replacements(session, plan), comeback)
        parts = transcript.as_sent(session, messages, sent, read)
    else:
        parts = transcript.as_logged(messages, read, ruled.dropped)
    for old, new in planner.moved_folders(session).items():
        parts = map(partial(_with_moved_folder, old, new), parts)
    parts = (part for part in parts if not request.brief or part.kind != "call")
    shown = await asyncio.to_thread(list, _without_secrets(session, parts) if asker else parts)
    gone = hidden.up_to(session.last_turn.number) & (chosen or hidden)
    warnings = planner.warnings_about(session)
    if gone:
        warnings.append(tr("left out, as dropped: {turns}", turns=gone.as_turns()))
    return Transcript(session.id, session.header.cwd, "" if asker else session.title, shown, warnings)


async def _is_open_to(asker: Session, session: Session, workspaces: Workspaces) -> bool:
    await workspaces.note_move(session)
    return session.cursor.location in {entry.location for entry in await workspaces.logs_open_to(asker)}


def _with_moved_folder(old: str, new: str, part: Shown) -> Shown:
    return replace(part, text=new.join(piece.replace(old, new) for piece in part.text.split(new)))


def _hidden_from(asker: RuledSession, ruled: RuledSession, home: Home) -> Ranges:
    header = ruled.header
    if header.id != asker.header.id and header.id in archived_ids(home):
        raise DshdError(tr("the user has archived that session"), fix=tr("they can run this in their own terminal"))
    return hidden_from(asker, ruled)


def _without_secrets(session: Session, parts: Iterator[Shown]) -> Iterator[Shown]:
    known = Texts(session, partial(read_contents, session)).secrets
    for part in parts:
        is_verbatim = part.kind == "result" or (part.kind == "call" and not is_shell(part.tool))
        yield replace(part, text=(hide_keys if is_verbatim else redact)(part.text, known))
