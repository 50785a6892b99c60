"""The operations that show what the router did to a session."""

from collections import Counter

from dshd.base.errors import DshdError
from dshd.base.text import clip
from dshd.costs.account import Account
from dshd.costs.messages import BothForms, ShortenedResult, ShortenedResults, ShowOriginal, ShowShortened
from dshd.router.memory import ToolMemory
from dshd.scalpel.planner import Planner
from dshd.sessions.tail import read_text

MAX_RESULTS = 100


async def shortened(planner: Planner, request: ShowShortened) -> ShortenedResults:
    session = await planner.sessions.named(request.session)
    items, net = session.reader(ToolMemory).shortened, Counter(session.reader(Account).net_by_turn)
    for message, tokens in planner.plan_of(session).added_tokens.items():
        net[message.turn] -= tokens
    results = [
        ShortenedResult(message.id, message.turn, message.kind, clip(message.subject, 120), saved, sum(saved.values()))
        for message, saved in ((item.message, item.receipt.saved) for item in reversed(items[-MAX_RESULTS:]))
    ]
    own_turns = [turn for turn in session.turns if turn > session.lineage.inherited_turns and any(net.values())]
    return ShortenedResults(len(items), results, [{"turn": turn, "net": net[turn]} for turn in own_turns])


async def original(planner: Planner, request: ShowOriginal) -> BothForms:
    session = await planner.sessions.named(request.session)
    for item in session.reader(ToolMemory).shortened:
        if item.message.id == request.message_id and (text := planner.originals.original(item.receipt)) is not None:
            return BothForms(read_text(session, item.message), text)
    raise DshdError("that result's original is missing or was altered", code="no-original")
