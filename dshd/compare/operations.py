"""The `compare` operation."""

import asyncio

import msgspec

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.compare import choice
from dshd.compare.messages import Answer, Compare, Comparison
from dshd.platform.children import run_module
from dshd.scalpel.planner import Planner
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import read_text

MAX_CHARS_IN_THREAD = 100_000  # A thread shares the interpreter with the hooks, and a process takes 0.1 s to start.


async def compare(sessions: LiveSessions, planner: Planner, request: Compare) -> Comparison:
    chosen = await _choose(sessions, planner, request)
    answers = [_answer(session, number) for session, number in chosen]
    texts = [answer.text for answer in answers]
    run = _in_thread if sum(map(len, texts)) <= MAX_CHARS_IN_THREAD else _in_process
    rows = await run({"texts": texts, "diff_only": request.diff_only, "search": request.search})
    comparison = await asyncio.to_thread(msgspec.convert, rows, Comparison)
    return msgspec.structs.replace(comparison, answers=answers, warnings=planner.warnings_about(chosen[0][0]))


async def _in_thread(arguments: Json) -> Json:
    from dshd.compare import table  # Its matcher is 8 MB that an idle daemon does not need.

    return await asyncio.to_thread(table.compare, **arguments)


async def _in_process(arguments: Json) -> Json:
    status, output = await run_module("dshd.compare.worker", given=codec.dumps(arguments))
    if status:
        message = tr("the comparison ended with status {returncode}", returncode=status)
        raise DshdError(message, fix=tr("try again, or run `{dshd} restart` if dshd was upgraded"), code="internal")
    rows: Json = await asyncio.to_thread(codec.loads, output)
    return rows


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
