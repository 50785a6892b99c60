"""Which sessions wrote the turns that a log holds. No I/O.

From DSH 0.2.2 on, a user's fork does not name its parent. But it copies the parent's events as they are, earlier fork
points included, so its log is a row of stretches, each written by one session. A stretch's first message is that
session's signature.
"""

from typing import NamedTuple

from dshd.sessions.events import Event, MessageEvent, SeedEnd, TurnStart
from dshd.sessions.header import Header


class SignedPart(NamedTuple):
    signature: str
    last_turn: int


class Ancestor(NamedTuple):
    session_id: str
    shared_turns: int  # Turns 1 to this are the same in the ancestor and in the fork.


class Lineage:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.copied: list[SignedPart] = []  # Oldest first.
        self.signature: str | None = None  # None until the session has a message of its own.
        self.inherited_turns = 0
        self.inherited_seq = -1
        self._turn = 0

    @property
    def family(self) -> str | None:
        """A value that a session shares with all its forks."""
        return self.copied[0].signature if self.copied else self.signature

    def apply(self, event: Event, _frame: int) -> None:
        if isinstance(event, TurnStart):
            self._turn = event.turn
        elif isinstance(event, SeedEnd) and event.is_fork_point:
            if self.signature:
                self.copied.append(SignedPart(self.signature, self._turn))
            self.signature = None
            self.inherited_seq, self.inherited_turns = event.seq, self._turn
        elif self.signature is None and self._turn > self.inherited_turns and isinstance(event, MessageEvent):
            # With its time, as a prompt that was queued before a fork has the same id in both sessions.
            self.signature = f"{event.message_id}@{event.time_ms}"
        if event.seq < self.header.seed_length:
            self.inherited_seq, self.inherited_turns = event.seq, self._turn
