"""A session's answer: which messages its model requests leave out. It is kept on disk for when the daemon is away."""

import os
import time
from contextlib import suppress
from pathlib import Path

from dshd import codec
from dshd.codec import Json
from dshd.daemon.index import Followed
from dshd.daemon.state import State
from dshd.errors import DshdError
from dshd.files import write_atomic
from dshd.paths import Home
from dshd.scalpel.context import messages_to_leave_out
from dshd.sessions.catalog import subfolders
from dshd.sessions.events import folder_name

VERSION = 1


def answer_path(home: Home, session_id: str) -> Path:
    """Named like the session's own folder, which DSH has already made safe and short enough."""
    return home.answers / folder_name(session_id)


async def current_answer(state: State, followed: Followed) -> Json:
    """Computed again only when its inputs change, so that a query costs the same however long the session is."""
    conversation = followed.state
    session = conversation.session
    rules = await state.rules_for(session)
    drop, audit = (ranges.up_to(session.last_closed_turn) for ranges in (rules.drop, rules.audit))
    inputs = (drop, audit, session.replacements, state.rules.generation)
    if inputs == conversation.answer_inputs:
        return conversation.answer

    changes = {"drop": messages_to_leave_out(session, drop), "dryRun": messages_to_leave_out(session, audit)}
    conversation.answer = {
        "version": VERSION,
        "sessionId": session.header.id,
        "revision": codec.digest(codec.dumps(changes).decode()),
        "seq": session.last_seq,
        "time": time.time_ns() // 1_000_000,
        **changes,
    }
    conversation.answer_inputs = inputs
    path = answer_path(state.home, session.header.id)
    # A fork with no file would fall back on its parent's, so it needs one even if it drops nothing.
    if any(changes.values()) or session.header.is_fork or path.exists():
        try:
            write_atomic(path, codec.dumps(conversation.answer))
        except OSError as error:
            state.on_failure("answer.not_saved", error)
    return conversation.answer


async def refresh_family(state: State, log: Path) -> None:
    """Bring the saved answers of a session and its forks in line with the rules."""
    for member in (log, *(fork.path for fork, _ in state.catalog.forks_of(log))):
        with suppress(DshdError):  # One unreadable fork must not hold up the others.
            await current_answer(state, await state.index.load(member))


async def refresh_changed(state: State) -> None:
    """Refresh the answers of the sessions whose rules changed since the last call, in this run or an earlier one."""
    rules = state.rules.current()
    now = {key: codec.digest(repr(rule)) for key, rule in rules.items()}
    marker = state.home.answered_rules
    try:
        before = codec.loads(marker.read_bytes())["rules"]
    except (OSError, ValueError, KeyError, TypeError):
        before = {}
    if now == before:
        return
    for key in now.keys() | before.keys():
        if now.get(key) != before.get(key) and (entry := state.catalog.find(key)):
            with suppress(DshdError):
                await refresh_family(state, entry.path)
    write_atomic(marker, codec.dumps({"version": VERSION, "rules": now}))


def forget_orphaned_answers(state: State) -> None:
    """A fork has an answer of its own, so it does not need that of a parent which is gone."""
    projects = subfolders(state.home.sessions)
    for path in state.home.answers.glob("*"):
        if projects and not any(os.path.isdir(f"{project}/{path.name}") for project in projects):
            path.unlink(missing_ok=True)
