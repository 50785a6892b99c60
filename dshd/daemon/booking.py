"""Keep the ledger up with the logs, and report from it."""

from contextlib import suppress

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.costs.stats import report
from dshd.daemon import params
from dshd.daemon.conversation import Conversation
from dshd.daemon.state import State
from dshd.sessions.events import bare_id


async def settle(state: State, conversation: Conversation) -> None:
    keeper = conversation.keeper
    if not state.is_daemon or not (keeper.entries or keeper.requests):
        return
    no_longer_saved = sum(conversation.restored_tokens.values())
    if conversation.tools.dropped:
        no_longer_saved += keeper.balance_in(conversation.tools.dropped)
    try:
        await state.books.settle(conversation.session.header.id, keeper, no_longer_saved)
        await state.books.rotate()
    except Exception as error:
        state.on_failure("ledger.not_written", error)


async def settle_active(state: State) -> None:
    """Before reading the ledger: the watcher may be a moment behind."""
    for path in state.active_logs():
        with suppress(DshdError):
            await settle(state, (await state.index.load(path)).state)


async def stats(state: State, query: params.AnySession) -> Json:
    await settle_active(state)
    session_id = query.session and await _session_id(state, query.session)
    rows = await state.books.rows()
    if session_id:
        rows = [row for row in rows if bare_id(row[0].session_id) == bare_id(session_id)]
    return {"sessionId": session_id, **report(rows, state.settings.current().ledger)}


async def _session_id(state: State, name: str) -> str:
    try:
        conversation = (await state.index.named(name)).state
    except DshdError as error:
        # The ledger outlives a session's log.
        if error.code == "unknown-session" and any(
            bare_id(key.session_id) == bare_id(name) for key, _ in await state.books.rows()
        ):
            return name
        raise
    await settle(state, conversation)
    return conversation.session.header.id
