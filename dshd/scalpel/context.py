"""What a session's next request holds, turn by turn. No I/O."""

from collections.abc import Iterator
from itertools import dropwhile

from dshd.codec import Json
from dshd.scalpel.ranges import Ranges
from dshd.sessions.turns import Message, Session, Turn


def is_dropped(message: Message, dropped: Ranges) -> bool:
    return message.part != "standing" and message.turn in dropped


def sent_messages(session: Session, dropped: Ranges) -> Iterator[Message]:
    closed = dropped.up_to(session.last_closed_turn)
    return (message for message in session.surface if not is_dropped(message, closed))


def sent_tokens(session: Session, dropped: Ranges) -> int:
    return session.schema_tokens + sum(message.tokens for message in sent_messages(session, dropped))


def cold_tokens(session: Session, before: Ranges, after: Ranges) -> int:
    """What has to be read afresh once, because it stands behind the first message that the change touches."""
    changed = ((before - after) | (after - before)).up_to(session.last_closed_turn)
    behind = list(dropwhile(lambda message: not is_dropped(message, changed), session.surface))
    while behind and behind[-1].part != "answer":
        behind.pop()  # Never sent yet, so it was cold anyway.
    closed = after.up_to(session.last_closed_turn)
    return sum(message.tokens for message in behind if not is_dropped(message, closed))


def messages_to_leave_out(session: Session, turns: Ranges) -> dict[str, tuple[int, int, int]]:
    """Message id to (turn, characters, tokens). Compacted ones count too: an older fork may still hold them."""
    return {
        message.id: (number, message.chars, message.tokens)
        for number, turn in session.turns.items()
        if number in turns and turn.ending
        for message in turn.messages
    }


def state_of(turn: Turn, dropped: Ranges) -> str:
    if turn.ending is None:
        return "running"
    if turn.compacted:
        return "compacted"
    return "dropped" if turn.number in dropped else "sent"


def turn_row(turn: Turn, dropped: Ranges) -> Json:
    live = [message for message in turn.messages if not message.compacted]
    return {
        "turn": turn.number,
        "state": state_of(turn, dropped),
        "ending": turn.ending,
        "prompt": turn.prompt,
        "chars": sum(message.chars for message in live),
        "tokens": sum(message.tokens for message in live),
        "usage": turn.usage and turn.usage.to_json(),
    }
