"""What DSH's summary lacks because it was out when DSH compacted, and how that comes back once it is undone.

No I/O but the journal of applied plans.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from dshd.base.ranges import Ranges
from dshd.scalpel.cuts import StandIn, cuts_under
from dshd.scalpel.items import STUB_TOKENS, Item, items_in
from dshd.scalpel.rules import Rule, Summary
from dshd.scalpel.wording import overflow_line, summary_line, work_line
from dshd.sessions.session import Reader, Session
from dshd.sessions.turns import Message, Turn

QUOTED_CHARS = 200_000  # All cuts of a long session together could be more than the model's window holds.


class Compacted(NamedTuple):
    """How the request for one of DSH's summaries went out."""

    rule: Rule = Rule()
    had_comeback: bool = False


class Missed(NamedTuple):
    messages: frozenset[Message] = frozenset()
    items: frozenset[Item] = frozenset()
    summaries_read: frozenset[Summary] = frozenset()  # The user's own, which DSH's summary drew on.

    def has(self, item: Item) -> bool:
        return item in self.items or item.message in self.messages

    def in_summary(self, turn: Turn) -> list[Message]:
        return [message for message in turn.messages if message.compacted and message not in self.messages]


class Quoted(NamedTuple):
    """A prompt, an answer or an item, with all its text."""

    item: Item


Piece = Quoted | StandIn | Item


class Comeback(NamedTuple):
    after: Message  # DSH's summary.
    pieces: tuple[Piece, ...]

    @property
    def tokens(self) -> int:
        return STUB_TOKENS + sum(map(tokens_of, self.pieces))


def tokens_of(piece: Piece) -> int:
    if isinstance(piece, Quoted):
        message = piece.item.message
        is_answer = message.part == "answer" and not piece.item.block
        return round(piece.item.tokens * (1 - (message.reasoning_share if is_answer else 0)))
    return piece.tokens if isinstance(piece, StandIn) else STUB_TOKENS


def message_of(piece: Piece) -> Message:
    return (
        piece.messages[0]
        if isinstance(piece, StandIn)
        else (piece.item if isinstance(piece, Quoted) else piece).message
    )


class MissedBySummaries(Reader):
    def __init__(self, compactions_of: Callable[[Session], list[Compacted]]) -> None:
        self._compactions_of = compactions_of
        self._known = 0, Missed()

    def of(self, session: Session) -> Missed:
        if self._known[0] != len(session.summaries):
            self._known = len(session.summaries), _missed(session, self._compactions_of(session))
        return self._known[1]


def missed_in(session: Session) -> Missed:
    """A replay has no such reader, as no plan was applied to it."""
    return next((reader.of(session) for reader in session.readers if isinstance(reader, MissedBySummaries)), Missed())


def _missed(session: Session, compactions: list[Compacted]) -> Missed:
    """What had come back when DSH compacted once more is in that summary."""
    missed, everything = Missed(), [message for turn in list(session.turns.values()) for message in turn.messages]
    for summary, (rule, had_comeback) in zip(session.summaries, compactions, strict=False):
        if not (rule or had_comeback):
            continue
        taken = {entry.message for entry in cuts_under(session, rule) if entry.action == "leave-out"}
        put_away, hidden = rule.items | rule.swept, [m for m in everything if m.compacted_at == summary.seq]
        messages, items = missed.messages, missed.items
        if had_comeback:
            messages &= taken
            items = frozenset(item for item in items if item.id in put_away or item.message in taken)
        read = (own for own in rule.summaries if own.turns - rule.drop)
        missed = Missed(
            messages | taken.intersection(hidden),
            items | {item for item in items_in(hidden) if item.message not in taken and item.id in put_away},
            missed.summaries_read.union(read),
        )
    return missed


def comeback_of(session: Session, rule: Rule, left_out: Collection[Message]) -> Comeback | None:
    missed = missed_in(session)
    if not (missed.messages or missed.items):
        return None
    put_away = rule.items | rule.swept
    pieces: list[Piece] = [
        item if item.kind == "attachment" and item.block else Quoted(item)
        for item in missed.items
        if item.id not in put_away and item.message not in left_out
    ]
    by_turn: defaultdict[int, list[Message]] = defaultdict(list)
    for message in sorted(missed.messages, key=lambda message: message.seq):
        by_turn[message.turn].append(message)
    for number, messages in by_turn.items():
        if any(message not in left_out for message in messages):
            pieces += _turn_back(session, session.turns[number], messages, left_out, put_away)
    pieces += _summaries_back(session, rule, missed)
    pieces.sort(key=_place_of)
    return Comeback(session.summaries[-1], _within_room(pieces)) if pieces else None


def _place_of(piece: Piece) -> tuple[int, int]:
    item = piece.item if isinstance(piece, Quoted) else piece
    return message_of(piece).seq, item.block.position if isinstance(item, Item) and item.block else -1


def _turn_back(
    session: Session, turn: Turn, missed: list[Message], left_out: Collection[Message], put_away: frozenset[str]
) -> Iterator[Piece]:
    said = [m for m in missed if m not in left_out and (m in turn.asked or (m is turn.answer and not m.calls_tools))]
    for message in said:
        yield Item(message) if Item(message).id in put_away else Quoted(Item(message))
        yield from (Item(message, block) for block in message.blocks)
    if steps := tuple(message for message in missed if message not in said and message.kind != "retry"):
        yield StandIn(steps, work_line(steps, session.header.cwd))


def _summaries_back(session: Session, rule: Rule, missed: Missed) -> Iterator[StandIn]:
    """The user's own. One with a message still in DSH's history is sent in that message's place."""
    for summary in rule.summaries - missed.summaries_read:
        sent = summary.turns - rule.drop
        messages = tuple(m for number, turn in session.turns.items() if number in sent for m in turn.messages)
        if messages and all(message.compacted for message in messages):
            yield StandIn(messages, summary_line(summary.turns), summary.text)


def _within_room(pieces: list[Piece]) -> tuple[Piece, ...]:
    """The latest are quoted, and one file has the rest."""
    room, kept, rest = QUOTED_CHARS, list[Piece](), set[Message]()
    for piece in reversed(pieces):
        chars = (piece.item.block or piece.item.message).chars if isinstance(piece, Quoted) else STUB_TOKENS * 4
        if chars <= room:
            room -= chars
            kept.append(piece)
        else:
            rest.update(piece.messages if isinstance(piece, StandIn) else [message_of(piece)])
    if rest:
        line = overflow_line(Ranges.of_numbers({message.turn for message in rest}))
        kept.append(StandIn(tuple(sorted(rest, key=lambda message: message.seq)), line))
    return tuple(reversed(kept))
