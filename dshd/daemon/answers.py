"""A session's answer: what its model requests leave out and put back. It is kept on disk for the daemon's absences."""

from contextlib import suppress
from pathlib import Path

from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.daemon.carrying import keep_current
from dshd.daemon.index import Followed
from dshd.daemon.state import State
from dshd.platform.files import write_atomic
from dshd.scalpel.context import messages_to_leave_out
from dshd.scalpel.restore import Restores, added_tokens, expand
from dshd.scalpel.rules import in_force

VERSION = 1
PASS_THROUGH: Json = {"version": VERSION, "revision": "", "seq": -1, "time": 0, "drop": {}, "dryRun": {}, "restore": {}}


async def current_answer(state: State, followed: Followed) -> Json:
    """Computed again only when its inputs change, so that a query costs the same however long the session is."""
    conversation = followed.state
    session = conversation.session
    path = state.answer_path(session.header.id)
    # An answer made before the log was damaged knows of turns that can no longer be read, and must not be lost.
    if followed.blocked_as and (saved := state.saved_answer(session.header.id)).get("seq", -1) > session.last_seq:
        return saved
    ancestors = await state.ancestors_of(followed.path, session.lineage)
    rules = in_force(state.rules.current(), session.header.id, ancestors)
    drop, audit = (ranges.up_to(session.last_closed_turn) for ranges in (rules.drop, rules.audit))
    conversation.tools.dropped = drop
    signature = session.lineage.signature
    inputs = (
        drop,
        audit,
        session.replacements,
        session.retries,
        signature,
        state.rules.generation,
        conversation.tools.late_pointers(),
    )
    if inputs == conversation.answer_inputs:
        return conversation.answer

    restores, for_compaction = conversation.restores(drop), conversation.restores(drop, only_dropped=True)
    changes: Json = {
        "drop": messages_to_leave_out(session, drop),
        "dryRun": messages_to_leave_out(session, audit),
        "restore": _expanded(state, restores),
    }
    if for_compaction != restores:
        changes["restoreForCompaction"] = _expanded(state, for_compaction)
    conversation.restored_tokens = {id_: n for id_, n in added_tokens(restores).items() if id_ in changes["restore"]}
    conversation.answer = {
        "version": VERSION,
        "sessionId": session.header.id,
        "revision": codec.digest(codec.dumps(changes).decode()),
        "seq": session.last_seq,
        "time": now_ms(),
        "signature": signature,
        "ancestors": [list(ancestor) for ancestor in ancestors],
        **changes,
    }
    conversation.answer_inputs = inputs
    # A fork with no file would fall back on its parent's, so it needs one even if it drops nothing.
    if any(changes.values()) or session.header.is_fork or path.exists():
        try:
            write_atomic(path, codec.dumps(conversation.answer))
        except OSError as error:
            state.on_failure("answer.not_saved", error)
    return conversation.answer


def _expanded(state: State, restores: Restores) -> dict[str, str]:
    """Message id to its text with the lost runs put back."""
    texts = {}
    for item, links in restores:
        receipt, original = state.store.receipt(item.key), state.store.original(item.receipt)
        if receipt and original is not None:
            texts[item.message.id] = expand(receipt.short_form, original, links)
        else:
            state.on_failure("restore.failed", OSError(0, "missing or altered", item.receipt.original))
    return texts


async def refresh_family(state: State, log: Path) -> None:
    """Bring what is saved for a session and its forks in line with the rules."""
    forks = await state.forks_of(await state.index.load(log))
    for member in (log, *(fork.path for fork, _ in forks)):
        with suppress(DshdError):  # One unreadable fork must not hold up the others.
            followed = await state.index.load(member)
            await current_answer(state, followed)
            await keep_current(state, followed)


async def refresh_changed(state: State) -> None:
    """Refresh the answers of the sessions whose rules changed since the last call, in this run or an earlier one."""
    rules = state.rules.current()
    now = {key: codec.digest(str((rule.drop, rule.audit, rule.keep))) for key, rule in rules.items()}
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
