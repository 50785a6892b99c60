"""What a session's next request holds, turn by turn. No I/O."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import dropwhile

from dshd.base.codec import Json
from dshd.base.ranges import Ranges
from dshd.base.text import clip
from dshd.sessions.turns import Message, Session, Turn

LARGEST_RESULTS = 5


def is_dropped(message: Message, dropped: Ranges) -> bool:
    """A question stays for as long as a retry of it is sent."""
    return message.part != "standing" and message.turn in dropped and all(n in dropped for n in message.retried_in)


def sent_messages(session: Session, dropped: Ranges) -> Iterator[Message]:
    closed = dropped.up_to(session.last_closed_turn)
    return (message for message in session.surface if not is_dropped(message, closed))


def sent_tokens(session: Session, dropped: Ranges) -> int:
    return session.schema_tokens + sum(message.tokens for message in sent_messages(session, dropped))


def cold_tokens(session: Session, before: Ranges, after: Ranges, restored: Mapping[str, int]) -> int:
    """What has to be read afresh once, because it stands behind the first message that the change touches."""
    was, closed = (ranges.up_to(session.last_closed_turn) for ranges in (before, after))
    behind = list(dropwhile(lambda message: is_dropped(message, was) == is_dropped(message, closed), session.surface))
    while behind and behind[-1].part != "answer":
        behind.pop()  # Never sent yet, so it was cold anyway.
    return sum(message.tokens + restored.get(message.id, 0) for message in behind if not is_dropped(message, closed))


def messages_to_leave_out(session: Session, turns: Ranges) -> dict[str, tuple[int, int, int]]:
    """Message id to (turn, characters, tokens). Compacted ones count too: an older fork may still hold them."""
    return {
        message.id: (number, message.chars, message.tokens)
        for number, turn in session.turns.items()
        if number in turns and turn.ending
        for message in turn.messages
        if is_dropped(message, turns)
    }


def questions_kept(session: Session, turns: Ranges, dropped: Ranges) -> Ranges:
    """Those of `turns` whose question is still sent, for a retry."""
    asked = (m for m in sent_messages(session, dropped) if m.retried_in and m.turn in turns and m.turn in dropped)
    return Ranges.of_numbers(message.turn for message in asked)


def state_of(turn: Turn, dropped: Ranges) -> str:
    if turn.ending is None:
        return "running"
    if turn.compacted:
        return "compacted"
    return "dropped" if turn.number in dropped else "sent"


def turn_row(turn: Turn, dropped: Ranges, restored: Mapping[str, int]) -> Json:
    """A dropped turn shows what it would add. A compacted one adds nothing."""
    live = [message for message in turn.messages if not message.compacted]
    parts = dict.fromkeys(("prompt", "answer", "reasoning", "tool"), 0)
    for message in live:
        reasoning = round(message.tokens * message.reasoning_share)
        parts["reasoning"] += reasoning
        parts[message.part] += message.tokens - reasoning + restored.get(message.id, 0)
    return {
        "turn": turn.number,
        "state": state_of(turn, dropped),
        "ending": turn.ending,
        "prompt": turn.prompt,
        "hasAnswer": turn.has_answer,
        "chars": sum(message.chars for message in live),
        "tokens": sum(parts.values()),
        "parts": parts,
        "usage": turn.usage and turn.usage.to_json(),
    }


def overhead(session: Session) -> Json:
    """What every request holds, whatever is dropped."""
    standing = [message for message in session.surface if message.part == "standing"]
    summaries = sum(message.tokens for message in standing if message.kind == "compact-checkpoint")
    instructions = sum(message.tokens for message in standing) - summaries
    total = session.schema_tokens + instructions + summaries
    return {"tokens": total, "toolSchemas": session.schema_tokens, "instructions": instructions, "summaries": summaries}


def largest_results(session: Session, dropped: Ranges, restored: Mapping[str, int]) -> list[Json]:
    sizes = {m: m.tokens + restored.get(m.id, 0) for m in sent_messages(session, dropped) if m.part == "tool"}
    return [
        {"turn": message.turn, "tool": message.kind, "subject": clip(message.subject, 120), "tokens": sizes[message]}
        for message in heapq.nlargest(LARGEST_RESULTS, sizes, key=sizes.__getitem__)
    ]
