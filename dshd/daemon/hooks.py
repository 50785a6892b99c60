"""The operations that the shim calls while DSH waits.

Anyone may be asking, so a call's tool, arguments and workspace are read from the log, and a reply is only a proposal:
it has no effect here until that log shows it.
"""

from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.daemon import params
from dshd.daemon.answers import PASS_THROUGH, current_answer
from dshd.daemon.booking import settle
from dshd.daemon.conversation import Conversation
from dshd.daemon.state import State
from dshd.router.reuse import earlier_run, reusable_tools
from dshd.router.router import Arrival

MAX_PROPOSALS_PER_CALL = 4  # The shim needs one. More is someone trying to fill the store.


async def model_request(state: State, query: params.ModelRequest) -> Json:
    if state.logs_are_stale:
        return {"answer": PASS_THROUGH, "reusableTools": []}
    followed = await state.index.by_id(query.session_id)
    state.on_active(followed.path.parent)
    answer = await current_answer(state, followed)
    state.later(_while_the_model_thinks(state, followed.state))
    reply = {"unchanged": True} if answer["revision"] == query.revision else {"answer": answer}
    return {**reply, "reusableTools": reusable_tools(state.router_settings(followed.state.session.header))}


async def _while_the_model_thinks(state: State, conversation: Conversation) -> None:
    await settle(state, conversation)
    await conversation.tools.cache.index_all()


async def applied(state: State, query: params.Applied) -> Json:
    """Drops and restored text leave no mark in the log. The caller says only that it sent the current answer."""
    followed = await state.index.by_id(query.session_id)
    conversation = followed.state
    if (await current_answer(state, followed))["revision"] == query.revision:
        ancestors = await state.ancestors_of(followed.path, conversation.session.lineage)
        await state.books.book_rule_change(conversation.session, ancestors, conversation.tools.dropped)
        await state.books.book_restores(conversation.session, ancestors, conversation.restored_tokens)
    return {}


async def tool_call(state: State, query: params.ToolCall) -> Json:
    if state.logs_are_stale:
        return {}
    conversation = (await state.index.by_id(query.session_id)).state
    call = conversation.session.open_calls.get(query.call_id)
    run = call and earlier_run(call, conversation.tools, state.router_settings(conversation.session.header), now_ms())
    return {"reuse": run[0], "note": run[1]} if run else {}


async def tool_result(state: State, query: params.ToolResult) -> Json:
    if state.logs_are_stale:
        return {}
    followed = await state.index.by_id(query.session_id)
    conversation, session = followed.state, followed.state.session
    call = session.open_calls.get(query.call_id)
    if call is None or conversation.tools.proposals[call.id] >= MAX_PROPOSALS_PER_CALL:
        return {}
    conversation.tools.dropped = (await state.rules_for(followed)).drop.up_to(session.last_closed_turn)
    output = Arrival(call, query.text, query.exit_code, session.header, conversation.tools)
    proposal = await state.router(session.header).route(output)
    if proposal is None:
        return {}
    conversation.tools.proposals[call.id] += 1
    return {"text": proposal.text}
