"""The `compare` operation."""

import asyncio
from subprocess import DEVNULL, PIPE

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.compare import choice
from dshd.daemon import params
from dshd.daemon.index import Followed
from dshd.daemon.state import State
from dshd.platform.processes import python_command

MAX_CHARS_IN_THREAD = 100_000  # A thread shares the interpreter with the hooks, and a process takes 0.1 s to start.

Chosen = tuple[Followed, int]


async def compare(state: State, query: params.Compare) -> Json:
    chosen = await _choose(state, query)
    answers = [_answer(followed, number) for followed, number in chosen]
    texts = [answer["text"] for answer in answers]
    arguments = {"texts": texts, "diff_only": query.diff_only, "search": query.search}
    run = _in_thread if sum(map(len, texts)) <= MAX_CHARS_IN_THREAD else _in_process
    rows = await run(arguments)
    return {"answers": answers, "warnings": state.warnings_about(chosen[0][0]), **rows}


async def _in_thread(arguments: Json) -> Json:
    from dshd.compare import table  # Its matcher is 8 MB that an idle daemon does not need.

    return await asyncio.to_thread(table.compare, **arguments)


async def _in_process(arguments: Json) -> Json:
    worker = await asyncio.create_subprocess_exec(
        *python_command("dshd.compare.worker"), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        output, _ = await worker.communicate(codec.dumps(arguments))
    finally:
        if worker.returncode is None:  # The daemon is stopping.
            worker.kill()
            await worker.wait()
    if worker.returncode:
        message = f"the comparison ended with status {worker.returncode}"
        raise DshdError(message, fix="try again, or run `dshd restart` if dshd was upgraded", code="internal")
    rows: Json = codec.loads(output)
    return rows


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
