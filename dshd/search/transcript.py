"""A session's turns as text, as they were logged or as they would be sent. No I/O: texts come through `read`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dshd.base.ranges import Ranges
from dshd.continuity.names import Read
from dshd.scalpel.plan import Plan
from dshd.scalpel.stubs import Detail
from dshd.scalpel.wording import arguments_text
from dshd.search.messages import Kind, Shown
from dshd.sessions.content import Content, calls_in, text_content, text_of
from dshd.sessions.session import Session
from dshd.sessions.turns import Message

KINDS: dict[str, Kind] = {"standing": "summary", "prompt": "prompt", "answer": "answer", "tool": "result"}


class Sent(NamedTuple):
    plan: Plan
    text_for: Callable[[Detail], str]
    restored: Mapping[str, str]  # By message id.
    comeback: str


def messages_of(session: Session, *, as_sent: bool, brief: bool) -> list[Message]:
    """Of DSH's standing context only its summaries. In brief, only the prompts and each turn's last words as well."""
    turns, summaries = list(session.turns.values()), set(session.summaries)
    logged = sorted([*summaries, *(message for turn in turns for message in turn.messages)], key=lambda m: m.seq)
    answers = {turn.answer for turn in turns}
    return [
        message
        for message in (list(session.surface) if as_sent else logged)
        if message.part != "standing" or message in summaries
        if not brief or message.part in ("standing", "prompt") or message in answers
    ]


def as_logged(messages: Sequence[Message], read: Read, dropped: Ranges) -> Iterator[Shown]:
    contents = read(messages)
    for message in messages:
        for part in _parts(message, contents[message], {}):
            part.dropped = message.part != "standing" and message.turn in dropped
            yield part


def as_sent(session: Session, messages: Sequence[Message], sent: Sent, read: Read) -> Iterator[Shown]:
    plan = sent.plan
    kept = {m: replace(m, frame=session.pruned_in.get(m, m.frame)) for m in messages if m not in plan.left_out}
    contents = read(kept.values())
    for message in messages:
        if stand_in := plan.stand_ins.get(message):
            yield Shown(message.turn, "summary", sent.text_for(stand_in))
        elif message in kept:
            items = plan.put_away.get(message, ())
            stubs = {item.block.position if item.block else None: sent.text_for(item) for item in items}
            whole = stubs.pop(None, None) or sent.restored.get(message.id)
            yield from _parts(message, text_content(whole) if whole else contents[kept[message]], stubs)
            if plan.comeback and message is plan.comeback.after:
                yield Shown(message.turn, "summary", sent.comeback)


def _parts(message: Message, content: Content, stubs: Mapping[int | None, str]) -> Iterator[Shown]:
    """Reasoning is left out."""
    blocks = {
        block.position: f"[attachment: {block.subject}]" for block in message.blocks if block.kind == "attachment"
    }
    text = "\n".join(filter(None, [text_of(content), *(stubs.get(at, label) for at, label in blocks.items())]))
    if text.strip() or message.part == "tool":
        yield Shown(message.turn, KINDS[message.part], text, message.kind if message.part == "tool" else "")
    for call in calls_in(content):
        yield Shown(message.turn, "call", arguments_text(stubs.get(call.position, call.arguments)), call.tool)
