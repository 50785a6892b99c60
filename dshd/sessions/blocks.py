"""The parts of a message that can be put away on their own: a call's large arguments, and attachments. No I/O."""

import math
from typing import Literal, NamedTuple

from dshd.base.codec import Json

MIN_ARGUMENT_CHARS = 600
ATTACHMENT_TYPES = ("image", "file")
FILE_TOKENS = 110  # The model gets only a few sentences on where a file is.
# DeepSeek scales an image into this range, at a token for each square of 42 pixels.
IMAGE_TOKENS, PIXELS_PER_TOKEN = (170, 1024), 42 * 42


class Block(NamedTuple):
    position: int
    kind: Literal["arguments", "attachment"]
    tool: str
    subject: str  # A call's path or command; an attachment's name.
    chars: int
    share: float  # Of its message's tokens, as those are scaled later.
    reference: str  # A call's id; where DSH keeps an attachment, under its folder for them.


def attachment_tokens(block: Json) -> int:
    if block["type"] == "file":
        return FILE_TOKENS
    facts = block.get("attachment") or {}
    tokens = math.ceil(int(facts.get("width") or 0) * int(facts.get("height") or 0) / PIXELS_PER_TOKEN)
    return min(max(tokens, IMAGE_TOKENS[0]), IMAGE_TOKENS[1])


def attachment(position: int, block: Json, tool: str, message_tokens: int) -> Block:
    facts = block.get("attachment") or {}
    digest, name = str(facts.get("attachmentId", "")).removeprefix("sha256:"), str(facts.get("name") or block["type"])
    place = f"files/{digest[:2]}/{digest}/{name}" if block["type"] == "file" else f"objects/{digest[:2]}/{digest}"
    return Block(position, "attachment", tool, name, 0, attachment_tokens(block) / message_tokens, place)
