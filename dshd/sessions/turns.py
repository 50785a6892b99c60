"""What a session is made of: turns and their messages. No I/O."""

import re
import zlib
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple

from dshd.base import codec
from dshd.sessions.blocks import Block
from dshd.sessions.content import Content, text_of
from dshd.sessions.usage import Usage

# A step that a follow-up rule made. Its calls' ids show that, as the model can imitate the text but not those.
MADE_CALL_PREFIX = "dshd_"
MADE_BY = re.compile(r'rule "([^"\n]+)"')

Part = Literal["standing", "prompt", "answer", "tool"]


@dataclass(slots=True, eq=False)
class Message:
    id: str
    seq: int
    time_ms: int
    frame: int
    turn: int
    part: Part
    kind: str  # `source.kind`; for a tool result, the tool's name.
    chars: int
    tokens: int
    reasoning_share: float = 0.0
    subject: str = ""  # The path, command or pattern of a tool result's call.
    folder: str = ""  # Where that call ran, if not where the session began.
    inner: "tuple[Message, ...]" = ()  # The results of the calls that a program made. The model reads none of them.
    made_by: tuple[str, ...] = ()  # The nodes that made this step in the model's place.
    failed: bool = False
    status: int | str = 0  # See `command_status`. To DSH, a command that exits with an error has not failed.
    changed: tuple[str, ...] = ()  # The files that a tool result's call wrote to.
    removed: tuple[str, ...] = ()  # Those of them that a bash command deleted or moved.
    retried_in: tuple[int, ...] = ()  # Later turns that try this question again.
    blocks: tuple[Block, ...] = ()
    calls_tools: bool = False
    is_partial: bool = False  # A view of only some lines of a file.
    pruned: bool = False
    compacted_at: int = 0  # The `seq` of what took its place.

    @property
    def compacted(self) -> bool:
        return self.compacted_at > 0

    @property
    def intact(self) -> bool:
        """Whether DSH's history still has all of its text."""
        return not (self.compacted or self.pruned)

    @property
    def deeds(self) -> "tuple[Message, ...]":
        """For a tool result, the results that show what was done: a program's own, or else this one."""
        return self.inner or (self,)


@dataclass(slots=True, eq=False)
class Turn:
    number: int
    ending: str | None = None
    prompt: str = ""
    question: int | None = None  # Equal for turns that ask the same thing.
    model: str = ""
    usage: Usage | None = None
    reported: frozenset[str] = frozenset()  # The usage fields that the provider gave; it may leave the cache's out.
    answer: Message | None = None
    todos: list[str] | None = None  # The open items, if this turn rewrote the list.
    messages: list[Message] = field(default_factory=list)  # Standing context belongs to no turn.

    retried: list[Message] = field(default_factory=list)  # For a retry: its question, which an earlier turn holds.
    compacted_at: int = 0  # The `seq` of the last compaction that took any of it.

    @property
    def asked(self) -> list[Message]:
        """What opened the turn, and what the user added on the way."""
        opening = set(takewhile(lambda message: message.part == "prompt", self.messages))
        own = [
            m for m in self.messages if m.kind != "retry" and (m in opening or (m.part, m.kind) == ("prompt", "user"))
        ]
        return self.retried + own

    @property
    def mark(self) -> str:
        """Tells it from another turn of the same number. Forks and DSH's migrations keep a message's id."""
        opening = next((message for message in self.messages if message.kind == "user"), None)
        opening = opening or next(iter(self.messages), None)
        return f"{zlib.crc32(codec.utf8(opening.id)):08x}" if opening else ""

    @property
    def has_answer(self) -> bool:
        """What a turn said on its way to failing is not an answer."""
        return self.answer is not None and self.ending in ("completed", "max-tokens", "aborted")

    @property
    def compacted(self) -> bool:
        return bool(self.messages) and all(message.compacted for message in self.messages)


def makers_of(content: Content) -> tuple[str, ...]:
    """Of an assistant message. None if it is the model's."""
    if not content or not str(content[-1].get("id")).startswith(MADE_CALL_PREFIX):
        return ()
    return tuple(MADE_BY.findall(text_of(content))) or ("",)


NO_MESSAGE = Message("", 0, 0, 0, 0, "answer", "", 0, 0)


class Goal(NamedTuple):
    """DSH's own, which the user or the model sets."""

    objective: str
    is_active: bool
    seq: int
    turn: int  # 0 if it was set between turns.


@dataclass(slots=True)
class Said:
    """A message that no tool or model wrote."""

    message: Message
    text: str
