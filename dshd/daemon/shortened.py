"""The operations that show what the router did to a session."""

from collections import Counter

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.text import clip
from dshd.daemon import params
from dshd.daemon.state import State
from dshd.router.presets import preset_of
from dshd.sessions.events import bare_id

MAX_RESULTS = 100


async def preset(state: State, query: params.AnySession) -> Json:
    settings, error = state.settings.current().router, state.settings.error
    header = state.catalog.header(state.catalog.resolve(query.session)) if query.session else None
    return {
        "preset": preset_of(settings, header) if header else settings.preset,
        "sessionId": header and header.id,
        "isOwn": header is not None and bare_id(header.id) in map(bare_id, settings.sessions),
        "default": settings.preset,
        "sessions": settings.sessions,
        "warnings": [f"the last good settings hold: {error.message}"] if error else [],
    }


async def shortened(state: State, query: params.OneSession) -> Json:
    followed = await state.index.named(query.session)
    conversation = followed.state
    items = conversation.tools.shortened
    net = Counter(conversation.keeper.net_by_turn)
    restored = conversation.restored_under((await state.rules_for(followed)).drop)
    for item in items:
        net[item.message.turn] -= restored.get(item.message.id, 0)
    own_turns = [turn for turn in conversation.session.turns if turn > conversation.session.lineage.inherited_turns]
    return {
        "total": len(items),
        "results": [
            {
                "messageId": item.message.id,
                "turn": item.message.turn,
                "tool": item.message.kind,
                "subject": clip(item.message.subject, 120),
                "saved": item.receipt.saved,
                "savedTokens": sum(item.receipt.saved.values()),
            }
            for item in reversed(items[-MAX_RESULTS:])
        ],
        "netByTurn": [{"turn": turn, "net": net[turn]} for turn in own_turns] if any(net.values()) else [],
    }


async def original(state: State, query: params.Original) -> Json:
    followed = await state.index.named(query.session)
    for item in followed.state.tools.shortened:
        if item.message.id == query.message_id and (text := state.store.original(item.receipt)) is not None:
            return {"shown": followed.text_of(item.message), "original": text}
    raise DshdError("that result's original is missing or was altered", code="no-original")
