"""A ceiling in a replay of one log: the same choice, with the texts in memory and nothing stored."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dshd.base.codec import Json
from dshd.base.paths import Home
from dshd.scalpel.items import Item
from dshd.scalpel.plan import Plan
from dshd.scalpel.restore import Restore
from dshd.scalpel.rules import Rule
from dshd.scalpel.stubs import text_for
from dshd.scalpel.sweep.choice import under_ceiling
from dshd.sessions.events import message_of, result_of, text_of
from dshd.sessions.session import Session
from dshd.sessions.turns import Message


@dataclass
class Sweeper:
    home: Home
    ceiling: int
    keep_requests: int
    emit: Callable[[Json], object]  # Given each message whose text changes, and the request from which it does.
    originals: dict[str, str] = field(default_factory=dict)  # Of the short forms that have pointers.
    _contents: dict[str, list[Json]] = field(default_factory=dict)
    _reported: dict[Message, str] = field(default_factory=dict)

    def note(self, event: Json) -> None:
        if event["type"] in ("tool/result", "assistant/message"):
            record = message_of(event)
            self._contents[record["id"]] = (result_of(record) if event["type"] == "tool/result" else record)["content"]

    def due(self, session: Session, rule: Rule, plan: Plan) -> frozenset[str]:
        is_over = plan.sent_tokens(session) > self.ceiling
        sweep = under_ceiling(session, rule, self.ceiling, self.keep_requests) if is_over else None
        return sweep.items if sweep else frozenset()

    def report(self, session: Session, plan: Plan, from_seq: int) -> None:
        texts = {message: self._text_of(message, []) for message in self._reported if not message.compacted}
        texts |= {message: self._text_of(message, items) for message, items in plan.put_away.items()}
        for message, _, _, restore in plan.entries:
            if isinstance(restore, Restore) and (original := self.originals.get(restore.of.receipt.original)):
                texts[message] = restore.expand(text_of(self._contents[message.id]), original)
        for message, text in texts.items():
            if self._reported.get(message) != text:
                self._reported[message] = text
                self.emit({"sessionId": session.id, "fromSeq": from_seq, "seq": message.seq, "text": text})

    def _text_of(self, message: Message, items: list[Item]) -> str:
        """Text and reasoning, then arguments."""
        stubs = {item.block and item.block.position: text_for(item, self.home) for item in items}
        blocks = list(enumerate(self._contents[message.id]))
        said = [stubs[None]] if None in stubs else [block["text"] for _, block in blocks if "text" in block]
        return "\n".join(
            said + [stubs.get(at) or block["arguments"] for at, block in blocks if at in stubs or "arguments" in block]
        )
