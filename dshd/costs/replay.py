"""`dshd ab`: run logged results through the live router, as if dshd had been there. No tool runs, nothing is stored."""

from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from dshd.base.codec import Json
from dshd.base.ranges import Ranges
from dshd.base.tokens import estimate
from dshd.router.calls import SHELLS
from dshd.router.lines import is_short_form
from dshd.router.memory import ToolMemory
from dshd.router.router import Arrival, Router
from dshd.scalpel import restore
from dshd.sessions.events import Header, command_status, message_of, result_of, text_of
from dshd.sessions.lineage import Lineage
from dshd.sessions.tail import MALFORMED, Tail
from dshd.sessions.turns import Call, Result, Session


@dataclass(frozen=True, slots=True)
class Replayed:
    session_id: str
    call_id: str
    tool: str
    text: str  # What the model would have received.
    changed: bool


@dataclass
class Totals:
    calls: int = 0
    changed: int = 0
    already_shortened: int = 0
    tokens_before: int = 0
    tokens_after: int = 0
    restored_tokens: int = 0
    accounts: Counter[str] = field(default_factory=Counter)
    saved_by_tool: Counter[str] = field(default_factory=Counter)


class _Events:
    """A fold that only collects, so that the replay can await between events."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.waiting: list[Json] = []

    def apply(self, event: Json, frame: int) -> None:
        self.waiting.append(event)


async def replay(path: Path, router: Router, totals: Totals) -> AsyncIterator[Replayed]:
    """A fork's inherited results are replayed, as it can see them, but counted only for the session that made them."""
    inherited_seq = -1
    tail = Tail(path, _Events)
    if tail.state.header.is_fork:
        inherited_seq = Tail(path, Lineage).read_to_end().inherited_seq
    player = _Player(tail.state.header, router)
    more = True
    while more:
        more = tail.step()
        events, tail.state.waiting = tail.state.waiting, []
        for event in events:
            try:
                own = event.get("seq", -1) > inherited_seq
                replayed = await player.play(event, totals if own else Totals())
            except MALFORMED:
                continue
            if replayed and own:
                yield replayed


class _Player:
    def __init__(self, header: Header, router: Router) -> None:
        self._router = router
        self._session = Session(header)
        self._memory = ToolMemory(header.cwd, router.store.receipt)
        self._restored: dict[str, int] = {}
        self._replacements = 0

    async def play(self, event: Json, totals: Totals) -> Replayed | None:
        replayed = None
        if event["type"] == "assistant/message" and self._session.replacements != self._replacements:
            self._count_restores(totals)
        if event["type"] == "tool/result" and event["surfaceOp"] == "append":
            result = result_of(message_of(event))
            if call := self._session.open_calls.get(result["toolCallId"]):
                replayed = await self._route(call, result, totals)
        if isinstance(news := self._session.apply(event, 0), Result):
            self._memory.take(news)
        return replayed

    async def _route(self, call: Call, result: Json, totals: Totals) -> Replayed:
        header, text = self._session.header, text_of(result["content"])
        tokens = estimate(text)
        totals.calls += 1
        totals.tokens_before += tokens
        proposal = None
        if is_short_form(text):
            totals.already_shortened += 1
        elif not result.get("isError") and all(block["type"] == "text" for block in result["content"]):
            status = command_status(text) if call.tool in SHELLS else None
            exit_code = status if isinstance(status, int) else None
            proposal = await self._router.route(Arrival(call, text, exit_code, header, self._memory))
        if proposal:
            text, saved = proposal.text, sum(proposal.receipt.saved.values())
            result["content"] = [{"type": "text", "text": text}]
            tokens -= saved
            totals.changed += 1
            totals.accounts.update(proposal.receipt.saved)
            totals.saved_by_tool[call.tool] += saved
        totals.tokens_after += tokens
        return Replayed(header.id, call.id, call.tool, text, bool(proposal))

    def _count_restores(self, totals: Totals) -> None:
        self._replacements = self._session.replacements
        self._memory.cache.forget_hidden()
        added = restore.added_tokens(restore.plan(self._memory.shortened, self._memory.holders, Ranges()))
        for message_id, tokens in added.items():
            totals.restored_tokens += max(0, tokens - self._restored.get(message_id, 0))
        self._restored |= added
