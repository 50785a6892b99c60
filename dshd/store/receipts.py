"""What dshd remembers about one shortened result. It is stored beside the original, and outlives the daemon."""

from typing import Literal

import msgspec

from dshd.base import codec
from dshd.sessions.calls import Call

NAME_DIGITS = 15  # Fifty bits. Decimal, as the tokenizer takes digits three at a time and hex far worse.


class Link(msgspec.Struct, frozen=True, rename="camel"):
    """One pointer: the line of the short form that holds it, and the lines that it stands for."""

    line: int
    start: int
    count: int
    target: str
    target_start: int
    tokens: int  # What putting those lines back would add.


class Receipt(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    version: Literal[1] = 1
    session_id: str
    original: str
    saved: dict[str, int]  # Tokens, by ledger account.
    node: str | None = None
    links: tuple[Link, ...] = ()
    folded_lines: tuple[tuple[int, int], ...] = ()  # Line numbers of the file that was viewed.
    short_form: str = ""  # Kept only when there are links to expand in it.

    def without_text(self) -> "Receipt":
        return msgspec.structs.replace(self, short_form="")


def original_name(text: str) -> str:
    """The name is the hash, so the logged short form vouches for the file."""
    return f"{int(codec.digest(text), 16) % 10**NAME_DIGITS:0{NAME_DIGITS}}.txt"


def receipt_key(call: Call, short_form: str) -> str:
    """Only a log that shows this very text for this very call finds the receipt. A fork's copy of the log does."""
    return codec.digest(call.asked_in.id, call.id, short_form)
