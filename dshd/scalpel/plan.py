"""What a session's next request holds: the log, but for the entries of its plan. No I/O.

Requests, previews, the ledger and replays all call `make_plan`, so they cannot disagree.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Literal, NamedTuple

from dshd.base.ranges import Ranges
from dshd.base.tokens import estimate
from dshd.router.memory import ToolMemory
from dshd.scalpel.items import STUB_TOKENS, Item, items_in
from dshd.scalpel.restore import Restore, WholeRestore, lost_runs, unsure_results
from dshd.scalpel.rules import Rule
from dshd.scalpel.wording import summary_line, work_line
from dshd.sessions.session import Session
from dshd.sessions.turns import Message, Turn

Reason = Literal["dropped-turn", "summary", "work", "item", "sweep", "lost-target"]
Action = Literal["leave-out", "put-away", "restore", "audit"]  # An audited message is sent, and counted as if not.


class StandIn(NamedTuple):
    """What is sent in place of a row of messages, where the first of them stood."""

    messages: tuple[Message, ...]
    line: str
    summary: str = ""

    @property
    def tokens(self) -> int:
        return estimate(self.line + self.summary) + STUB_TOKENS // 2  # With the path of its original.


class Entry(NamedTuple):
    message: Message
    action: Action
    reason: Reason
    detail: StandIn | Item | Restore | WholeRestore | None = None


class Plan:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entries)
        self.left_out = {entry.message: entry.reason for entry in self.entries if entry.action == "leave-out"}
        self.stand_ins: dict[Message, StandIn] = {}
        self.put_away: defaultdict[Message, list[Item]] = defaultdict(list)
        self.added_tokens: dict[Message, int] = {}
        for message, _, _, detail in self.entries:
            if isinstance(detail, StandIn):
                self.stand_ins[message] = detail
            elif isinstance(detail, Item):
                self.put_away[message].append(detail)
            elif detail:
                self.added_tokens[message] = detail.tokens

    def turns(self, reason: Reason) -> Ranges:
        return Ranges.of_numbers({message.turn for message, why in self.left_out.items() if why == reason})

    def takes(self, message: Message) -> bool:
        """Whether some or all of its text is not sent because of this plan."""
        if message in self.put_away:
            return any(item.kind != "attachment" or not item.block for item in self.put_away[message])
        return message in self.left_out

    def hides(self, message: Message) -> bool:
        """Whether the model can no longer see all of this message's text."""
        return not message.intact or self.takes(message)

    def size_of(self, message: Message) -> int:
        """What is sent in its place, without any text that is put back into it."""
        if message in self.left_out:
            return self.stand_ins[message].tokens if message in self.stand_ins else 0
        if message in self.put_away:
            return message.tokens - sum([item.saved_tokens for item in self.put_away[message]])
        return message.tokens

    def tokens_of(self, message: Message) -> int:
        return self.size_of(message) + self.added_tokens.get(message, 0)

    def sent(self, session: Session) -> Iterator[Message]:
        return (message for message in session.surface if message not in self.left_out)

    def sent_tokens(self, session: Session) -> int:
        return session.schema_tokens + sum(map(self.tokens_of, session.surface))

    def cold_after(self, before: "Plan", session: Session) -> list[Message]:
        """What has to be read afresh once, because it stands behind the first message that the change touches."""
        touched = {*self.left_out, *self.put_away, *before.left_out, *before.put_away}
        changed = {message for message in touched if self._form_of(message) != before._form_of(message)}
        behind = list(dropwhile(lambda message: message not in changed, session.surface)) if changed else []
        while behind and behind[-1].part != "answer":
            behind.pop()  # Never sent yet, so it was cold anyway.
        return [message for message in behind if message not in self.left_out or message in self.stand_ins]

    def _form_of(self, message: Message) -> object:
        return message in self.left_out, self.stand_ins.get(message), self.put_away.get(message)


def make_plan(session: Session, rule: Rule, *, for_compaction: bool = False) -> Plan:
    """`rule` is all that is in force for the session. A summary need not have back what DSH itself meant to lose."""
    entries = _cuts(session, rule.up_to(session.last_closed_turn))
    cuts = Plan(entries)
    entries += [Entry(message, "audit", "dropped-turn") for message in _messages_of(session, rule.audit)]
    memory, is_lost = session.reader(ToolMemory), cuts.takes if for_compaction else cuts.hides
    restores: list[Restore | WholeRestore] = [
        *lost_runs(memory, cuts.hides, is_lost),
        *unsure_results(memory, cuts.hides, is_lost),
    ]
    return Plan(entries + [Entry(restore.of.message, "restore", "lost-target", restore) for restore in restores])


def _cuts(session: Session, rule: Rule) -> list[Entry]:
    """Where two rules name one message, the one that takes more holds."""
    taken = {message: Entry(message, "leave-out", "dropped-turn") for message in _messages_of(session, rule.drop)}

    def leave_out(messages: Iterable[Message], reason: Reason, line: str, summary: str = "") -> None:
        row = tuple(message for message in messages if message not in taken)
        taken.update((message, Entry(message, "leave-out", reason)) for message in row)
        if first := next((message for message in row if not message.compacted), None):
            taken[first] = Entry(first, "leave-out", reason, StandIn(row, line, summary))

    for turns, text in rule.summaries_in_order:
        leave_out(_messages_of(session, turns), "summary", summary_line(turns), text)
    for turn in _turns_among(session, rule.work):
        if steps := work_of(turn):
            leave_out(steps, "work", work_line(steps, session.header.cwd))
    entries = list(taken.values())
    for item in items_in(session.surface) if rule.items or rule.swept else ():
        if item.message not in taken and ((name := item.id) in rule.items or name in rule.swept):
            entries.append(Entry(item.message, "put-away", "item" if name in rule.items else "sweep", item))
    return entries


def work_of(turn: Turn) -> list[Message]:
    """All but what the user asked and the final answer. Nothing, if the turn called no tool."""
    if not any(message.calls_tools for message in turn.messages):
        return []
    last_reply = next(message for message in reversed(turn.messages) if message.part == "answer")
    kept = {*turn.asked, *([] if last_reply.calls_tools else [last_reply])}
    return [message for message in turn.messages if message not in kept and message.kind != "retry"]


def _turns_among(session: Session, turns: Ranges) -> Iterator[Turn]:
    return (turn for number, turn in (session.turns.items() if turns else ()) if number in turns)


def _messages_of(session: Session, turns: Ranges) -> Iterator[Message]:
    """Compacted ones too: an older fork may still hold them. A question stays for as long as a retry of it is sent."""
    closed = turns.up_to(session.last_closed_turn)
    for turn in _turns_among(session, closed):
        yield from (message for message in turn.messages if all(retry in closed for retry in message.retried_in))
