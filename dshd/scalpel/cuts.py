"""Which of a session's messages and items a rule takes, and what stands in for them. No I/O."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from dshd.base.ranges import Ranges
from dshd.base.tokens import estimate
from dshd.scalpel.items import STUB_TOKENS, Item, items_in
from dshd.scalpel.restore import Restore, WholeRestore
from dshd.scalpel.rules import Rule
from dshd.scalpel.wording import summary_line, work_line
from dshd.sessions.session import Session
from dshd.sessions.turns import Message, Turn

Reason = Literal["dropped-turn", "summary", "work", "item", "sweep", "lost-target"]
RuleChange = Literal["leave-out", "put-away", "restore", "audit"]  # An audited message is sent, and counted as if not.


class StandIn(NamedTuple):
    """What is sent in place of a row of messages, where the first of them stood."""

    messages: tuple[Message, ...]
    line: str
    summary: str = ""

    @property
    def tokens(self) -> int:
        return estimate(self.line + self.summary) + STUB_TOKENS // 2  # With the path of its original.


class PlanEntry(NamedTuple):
    message: Message
    action: RuleChange
    reason: Reason
    detail: StandIn | Item | Restore | WholeRestore | None = None


def cuts_under(session: Session, rule: Rule) -> list[PlanEntry]:
    """Where two rules name one message, the one that takes more holds."""
    taken = {message: PlanEntry(message, "leave-out", "dropped-turn") for message in messages_in(session, rule.drop)}

    def leave_out(messages: Iterable[Message], reason: Reason, line: str, summary: str = "") -> None:
        row = tuple(message for message in messages if message not in taken)
        taken.update((message, PlanEntry(message, "leave-out", reason)) for message in row)
        if first := next((message for message in row if not message.compacted), None):
            taken[first] = PlanEntry(first, "leave-out", reason, StandIn(row, line, summary))

    for turns, text in rule.summaries_in_order:
        leave_out(messages_in(session, turns), "summary", summary_line(turns), text)
    for turn in _turns_among(session, rule.work):
        if steps := work_of(turn):
            leave_out(steps, "work", work_line(steps, session.header.cwd))
    entries = list(taken.values())
    for item in items_in(session.surface) if rule.items or rule.swept else ():
        if item.message not in taken and ((name := item.id) in rule.items or name in rule.swept):
            entries.append(PlanEntry(item.message, "put-away", "item" if name in rule.items else "sweep", item))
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


def messages_in(session: Session, turns: Ranges) -> Iterator[Message]:
    """Compacted ones too: an older fork may still hold them. A question stays for as long as a retry of it is sent."""
    closed = turns.up_to(session.last_closed_turn)
    for turn in _turns_among(session, closed):
        yield from (message for message in turn.messages if all(retry in closed for retry in message.retried_in))
