"""The blocks of a message: text, reasoning, tool calls and attachments. No I/O."""

from collections.abc import Iterator
from typing import NamedTuple

from dshd.base.codec import Json

Content = list[Json]


class CallBlock(NamedTuple):
    position: int  # Among the message's blocks.
    id: str
    tool: str
    arguments: str  # As the model wrote them, which need not be JSON.


def text_of(content: Content) -> str:
    return "\n".join([block["text"] for block in content if block["type"] == "text"])


def text_content(text: str) -> Content:
    return [{"type": "text", "text": text}]


def texts_of(content: Content, kind: str) -> list[str]:
    """`kind` is `text` or `reasoning`."""
    return [block["text"] for block in content if block["type"] == kind]


def is_only_text(content: Content) -> bool:
    return all(block["type"] == "text" for block in content)


def calls_in(content: Content) -> Iterator[CallBlock]:
    for position, block in enumerate(content):
        if block["type"] == "tool-call":
            yield CallBlock(position, str(block["id"]), str(block["name"]), block["arguments"])
