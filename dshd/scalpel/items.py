"""Items: the results, large arguments and attachments of a session, each of which can be put away alone. No I/O."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from dshd.base import codec
from dshd.base.text import clip
from dshd.sessions.blocks import Block
from dshd.sessions.session import MESSAGE_TOKENS
from dshd.sessions.turns import Message

LABEL_CHARS = 80
STUB_TOKENS = 40  # Without its label.
CHARS_PER_LABEL_TOKEN = 3
MENTION = "session-reference"  # What DSH adds for an @ that names a session.


class Item(NamedTuple):
    message: Message
    block: Block | None = None  # None for the message's text.

    @property
    def id(self) -> str:
        """From the message's own id, which forks and DSH's migrations keep."""
        place = f"/{self.block.position}" if self.block else ""
        return f"{zlib.crc32(codec.utf8(self.message.id + place)):08x}"

    @property
    def kind(self) -> Literal["result", "arguments", "attachment"]:
        return self.block.kind if self.block else "result" if self.message.part == "tool" else "attachment"

    @property
    def tool(self) -> str:
        return self.block.tool if self.block else self.message.kind if self.message.part == "tool" else ""

    @property
    def subject(self) -> str:
        return (self.block or self.message).subject if self.block or self.tool else "sessions mentioned with @"

    @property
    def label(self) -> str:
        return clip(self.subject, LABEL_CHARS)

    @property
    def tokens(self) -> int:
        if self.block:
            return round(self.message.tokens * self.block.share)
        text_share = 1 - sum([block.share for block in self.message.blocks])
        return max(0, round(self.message.tokens * text_share) - MESSAGE_TOKENS)

    @property
    def saved_tokens(self) -> int:
        """Below zero if its stub is the longer."""
        return self.tokens - STUB_TOKENS - min(len(self.subject), LABEL_CHARS) // CHARS_PER_LABEL_TOKEN


def items_in(messages: Iterable[Message]) -> Iterator[Item]:
    for message in messages:
        if message.part == "tool" or message.kind == MENTION:
            yield Item(message)
        for block in message.blocks:
            yield Item(message, block)
