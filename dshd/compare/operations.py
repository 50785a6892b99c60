"""The `compare` operation."""

import asyncio

from dshd.compare import choice
from dshd.compare.messages import Answer, Compare, Comparison, Row
from dshd.compare.worker import compared
from dshd.index.record import decode
from dshd.platform.children import call_in_process
from dshd.scalpel.planner import Planner
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import read_text

MAX_CHARS_IN_THREAD = 100_000  # A thread shares the interpreter with the hooks, and a process takes 0.1 s to start.


async def compare(sessions: LiveSessions, planner: Planner, request: Compare) -> Comparison:
    chosen = await _choose(sessions, planner, request)
    answers = [_answer(session, number) for session, number in chosen]
    texts = [answer.text for answer in answers]
    arguments = {"texts": texts, "diff_only": request.diff_only, "search": request.search}
    run = asyncio.to_thread if sum(map(len, texts)) <= MAX_CHARS_IN_THREAD else call_in_process
    found = await run(compared, arguments)
    rows = await asyncio.to_thread(lambda: [decode(row, Row) for row in found["rows"]])
    return Comparison(found["totalRows"], found["differentRows"], rows, answers, planner.warnings_about(chosen[0][0]))


async def _choose(sessions: LiveSessions, planner: Planner, request: Compare) -> list[tuple[Session, int]]:
    own = await sessions.named(request.session)
    chosen = [(await sessions.named(ref.session) if ref.session else own, ref.turn) for ref in request.answers if ref]
    rule = planner.rules_for(own).rule
    dropped = rule.drop | rule.summarized
    if not chosen:
        return [(own, number) for number in choice.default_pair(own, dropped)]
    if len(chosen) == 1:
        session, number = chosen[0]
        choice.answer_of(session, number)
        partner = (own, choice.partner_of(own, session.turns[number], dropped))
        is_first = number < partner[1] if request.oldest_first else bool(request.answers[0])
        return [*chosen, partner] if is_first else [partner, *chosen]
    return chosen


def _answer(session: Session, number: int) -> Answer:
    text, turn = read_text(session, choice.answer_of(session, number)), session.turns[number]
    usage = turn.usage
    return Answer(
        session_id=session.id,
        turn=number,
        prompt=turn.prompt,
        model=turn.model or None,
        ending=turn.ending,
        text=text,
        usage=usage.to_json() if usage else None,
        unreported=[name for name in usage.to_json() if name not in turn.reported] if usage else [],
        total_tokens=sum(usage) if usage else None,
        hit_rate=usage.cache_read / usage.prompt
        if usage and usage.prompt and "cacheReadTokens" in turn.reported
        else None,
    )
