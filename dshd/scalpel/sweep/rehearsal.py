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
from dshd.scalpel.sweep.timing import Timing
from dshd.sessions.content import Content, calls_in, text_of, texts_of
from dshd.sessions.events import AssistantMessage, Event, ToolResult
from dshd.sessions.session import Session
from dshd.sessions.turns import Message


@dataclass
class Sweeper:
    home: Home
    ceiling: int
    keep_requests: int
    emit: Callable[[Json], object] | None  # Given each message whose text changes, and the request from which it does.
    originals: dict[str, str] = field(default_factory=dict)  # Of the short forms that have pointers.
    _timing: Timing = field(default_factory=Timing)
    _contents: dict[str, Content] = field(default_factory=dict)
    _reported: dict[Message, str] = field(default_factory=dict)

    def note(self, event: Event) -> None:
        if self.emit and isinstance(event, ToolResult | AssistantMessage):
            self._contents[event.message_id] = event.content

    def due(self, session: Session, rule: Rule, plan: Plan, *, is_cold: bool) -> frozenset[str]:
        sweep = self._timing.due(session, rule, plan, self.ceiling, self.keep_requests, is_cold=is_cold)
        return sweep.items if sweep else frozenset()

    def report(self, session: Session, plan: Plan, from_seq: int) -> None:
        if self.emit is None:
            return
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
        """Reasoning and text, then what stands in for attachments, then arguments."""
        stubs = {item.block and item.block.position: text_for(item, self.home) for item in items}
        content = self._contents[message.id]
        said = [stubs.pop(None)] if None in stubs else [*texts_of(content, "reasoning"), *texts_of(content, "text")]
        arguments = [stubs.pop(call.position, call.arguments) for call in calls_in(content)]
        return "\n".join([*said, *stubs.values(), *arguments])
