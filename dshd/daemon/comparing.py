"""The `compare` operation."""

import asyncio

from dshd.codec import Json
from dshd.compare import choice
from dshd.daemon import params
from dshd.daemon.index import Followed
from dshd.daemon.state import State

Chosen = tuple[Followed, int]


async def compare(state: State, query: params.Compare) -> Json:
    from dshd.compare import table  # Its matcher is 8 MB that an idle daemon does not need.

    chosen = await _choose(state, query)
    answers = [_answer(followed, number) for followed, number in chosen]
    texts = [answer["text"] for answer in answers]
    rows = await asyncio.to_thread(table.compare, texts, diff_only=query.diff_only, search=query.search)
    return {"answers": answers, "warnings": state.warnings_about(chosen[0][0]), **rows}


async def _choose(state: State, query: params.Compare) -> list[Chosen]:
    own = await state.index.named(query.session)
    chosen = [(await state.index.named(ref.session) if ref.session else own, ref.turn) for ref in query.answers if ref]
    if not chosen:
        return [(own, number) for number in choice.default_pair(own.state.session)]
    if len(chosen) == 1:
        followed, number = chosen[0]
        choice.answer_of(followed.state.session, number)
        partner = (own, choice.partner_of(own.state.session, followed.state.session.turns[number]))
        return [*chosen, partner] if query.answers[0] else [partner, *chosen]
    return chosen


def _answer(followed: Followed, number: int) -> Json:
    session = followed.state.session
    text = followed.text_of(choice.answer_of(session, number))
    turn = session.turns[number]
    usage = turn.usage
    has_hit_rate = usage and usage.prompt and "cacheReadTokens" in turn.reported
    return {
        "sessionId": session.header.id,
        "turn": number,
        "prompt": turn.prompt,
        "model": turn.model or None,
        "ending": turn.ending,
        "text": text,
        "usage": usage and usage.to_json(),
        "unreported": [name for name in usage.to_json() if name not in turn.reported] if usage else [],
        "totalTokens": usage and sum(usage),
        "hitRate": usage.cache_read / usage.prompt if usage and has_hit_rate else None,
    }
