"""What a session's next request holds: the log, but for the entries of its plan. No I/O.

Requests, previews, the ledger and replays all call `make_plan`, so they cannot disagree.
"""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Literal, NamedTuple

from dshd.base.ranges import Ranges
from dshd.router.memory import ToolMemory
from dshd.scalpel.restore import Restore, lost_runs
from dshd.scalpel.rules import Rule
from dshd.sessions.turns import Message, Session


class Entry(NamedTuple):
    message: Message
    block: int | None  # None for the whole message.
    action: Literal["leave-out", "replace", "audit"]  # An audited message is sent, and counted as if it were not.
    reason: Literal["dropped-turn", "lost-target"]
    replacement: Restore | None = None


class Plan:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entries)
        self._left_out = {entry.message for entry in self.entries if entry.action == "leave-out"}
        self.added_tokens = {entry.message: entry.replacement.tokens for entry in self.entries if entry.replacement}

    @property
    def dropped_turns(self) -> Ranges:
        return Ranges.of_numbers({message.turn for message in self._left_out})

    def leaves_out(self, message: Message) -> bool:
        return message in self._left_out

    def hides(self, message: Message) -> bool:
        """Whether the model can no longer see all of this message's text."""
        return not message.intact or message in self._left_out

    def tokens_of(self, message: Message) -> int:
        return message.tokens + self.added_tokens.get(message, 0)

    def sent(self, session: Session) -> Iterator[Message]:
        return (message for message in session.surface if message not in self._left_out)

    def sent_tokens(self, session: Session) -> int:
        return session.schema_tokens + sum(map(self.tokens_of, self.sent(session)))

    def cold_after(self, before: "Plan", session: Session) -> list[Message]:
        """What has to be read afresh once, because it stands behind the first message that the change touches."""
        changed = self._left_out ^ before._left_out
        behind = list(dropwhile(lambda message: message not in changed, session.surface)) if changed else []
        while behind and behind[-1].part != "answer":
            behind.pop()  # Never sent yet, so it was cold anyway.
        return [message for message in behind if message not in self._left_out]


def make_plan(session: Session, rule: Rule, *, for_compaction: bool = False) -> Plan:
    """`rule` is all that is in force for the session. A summary need not have back what DSH itself meant to lose."""
    entries = [Entry(message, None, "leave-out", "dropped-turn") for message in _messages_of(session, rule.drop)]
    drops = Plan(entries)
    entries += [Entry(message, None, "audit", "dropped-turn") for message in _messages_of(session, rule.audit)]
    restores = lost_runs(session.reader(ToolMemory), drops.hides, drops.leaves_out if for_compaction else drops.hides)
    return Plan(entries + [Entry(restore.of.message, 0, "replace", "lost-target", restore) for restore in restores])


def _messages_of(session: Session, turns: Ranges) -> Iterator[Message]:
    """Compacted ones too: an older fork may still hold them. A question stays for as long as a retry of it is sent."""
    closed = turns.up_to(session.last_closed_turn)
    for number, turn in session.turns.items() if closed else ():
        if number in closed:
            yield from (message for message in turn.messages if all(retry in closed for retry in message.retried_in))
