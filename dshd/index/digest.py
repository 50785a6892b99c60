"""Fold a log into rows for the index. Its state is small enough to store, so it can go on later. No I/O."""

import msgspec

from dshd.base.codec import Json
from dshd.base.text import clip
from dshd.sessions.billing import BILLING_EVENTS, Billed, Billing
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import LARGEST, Header, position_of
from dshd.sessions.tail import lines_of
from dshd.sessions.turns import PROMPT_CHARS

is_digested = lines_of((*BILLING_EVENTS, "turn/start", "turn/end", "session/title", "session/end-seed"))


class Digest(msgspec.Struct):
    header: Header
    cursor: Cursor
    inherited_seq: int
    title: str = ""
    turn: int = 0
    started_ms: int = 0
    billing: Billing = msgspec.field(default_factory=Billing)
    # Since the rows were last taken.
    turns: dict[int, tuple[int, str | None]] = {}  # When each started, and how it ended.
    requests: list[tuple[int, Billed]] = []  # Each with its turn.

    @classmethod
    def start(cls, header: Header, cursor: Cursor) -> "Digest":
        return cls(header, cursor, header.seed_length - 1)

    def apply(self, event: Json, _frame: int) -> None:
        kind, data, (seq, time_ms) = event["type"], event["data"], position_of(event)
        if kind == "turn/start":
            if abs(turn := int(data["turn"])) >= LARGEST:
                raise ValueError("the turn's number is out of range")
            self.turn, self.started_ms = turn, time_ms
            self.turns[self.turn] = (time_ms, None)
        elif kind == "turn/end" and self.turn:
            self.turns[self.turn] = (self.started_ms, str(data["reason"]["kind"]))
        elif kind == "session/title":
            self.title = clip(str(data["title"]), PROMPT_CHARS)
        elif kind == "session/end-seed" and data.get("inherited"):
            self.inherited_seq = seq
        elif kind in BILLING_EVENTS and (billed := self.billing.apply(event)):
            self.requests.append((self.turn, billed))

    def without_rows(self) -> "Digest":
        return msgspec.structs.replace(self, turns={}, requests=[])
