"""The operations that show what the router did to a session."""

import asyncio
from collections import Counter

from dshd.base.errors import DshdError
from dshd.base.keys import heading
from dshd.base.language import tr
from dshd.base.ranges import Range
from dshd.costs.account import Account
from dshd.costs.messages import BothForms, ShortenedResult, ShortenedResults, ShowOriginal, ShowShortened
from dshd.router.memory import Shortened, ToolMemory
from dshd.router.signals import ANSI
from dshd.scalpel.planner import Planner
from dshd.sessions.live import LiveSessions
from dshd.sessions.tail import read_text
from dshd.store.originals import Originals


async def shortened(sessions: LiveSessions, planner: Planner, request: ShowShortened) -> ShortenedResults:
    session = await sessions.named(request.session)
    items, net = session.reader(ToolMemory).shortened, Counter(session.reader(Account).net_by_turn)
    put_back = planner.plan_of(session).added_tokens
    for message, tokens in put_back.items():
        net[message.turn] -= tokens
    forked_at = session.lineage.inherited_turns
    results = [_row(item, forked_at, put_back.get(item.message, 0)) for item in items[::-1][: request.limit]]
    by_turn = [{"turn": turn, "net": net[turn]} for turn in session.turns if turn > forked_at and any(net.values())]
    return ShortenedResults(len(items), sum(item.message.turn <= forked_at for item in items), results, by_turn)


def _row(item: Shortened, forked_at: int, put_back_tokens: int) -> ShortenedResult:
    message, saved = item.message, item.receipt.saved
    return ShortenedResult(
        message_id=message.id,
        turn=message.turn,
        tool=message.kind,
        subject=heading(message.subject, 120),
        saved=saved,
        saved_tokens=sum(saved.values()),
        call_id=item.call_id,
        inherited=message.turn <= forked_at,
        original_tokens=message.tokens + sum(saved.values()),
        put_back_tokens=put_back_tokens,
    )


async def original(sessions: LiveSessions, originals: Originals, request: ShowOriginal) -> BothForms:
    session = await sessions.named(request.session)
    for item in session.reader(ToolMemory).shortened:
        if item.message.id == request.message_id and (text := originals.original(item.receipt.original)) is not None:
            shown = read_text(session, item.message)
            return BothForms(shown, text, await asyncio.to_thread(_left_out, text, shown))
    raise DshdError(tr("that result's original is missing or was altered"), code="no-original")


def _left_out(original: str, shown: str) -> list[Range]:
    from rapidfuzz.distance import Indel

    numbers: dict[str, int] = {}
    texts = (ANSI.sub("", text).split("\n") for text in (original, shown))
    sides = [[numbers.setdefault(line.rstrip(), len(numbers)) for line in lines] for lines in texts]
    return [(step.src_start + 1, step.src_end) for step in Indel.opcodes(*sides) if step.tag == "delete"]
