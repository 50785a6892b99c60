"""What a session is made of: turns, their messages, and the calls in those. No I/O."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple

from dshd.base import codec
from dshd.base.codec import Json
from dshd.sessions.blocks import Block
from dshd.sessions.events import text_of
from dshd.sessions.usage import Usage
from dshd.shell.bash_writes import PATCHED_FILE

SUBJECT_CHARS = 300
SUBJECT_ARGUMENTS = ("file_path", "command", "pattern", "url", "path")
WRITERS = frozenset({"edit", "write", "apply_patch", "str_replace_editor"})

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
    compacted: bool = False

    @property
    def intact(self) -> bool:
        """Whether DSH's history still has all of its text."""
        return not (self.compacted or self.pruned)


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
    def has_answer(self) -> bool:
        """What a turn said on its way to failing is not an answer."""
        return self.answer is not None and self.ending in ("completed", "max-tokens", "aborted")

    @property
    def compacted(self) -> bool:
        return bool(self.messages) and all(message.compacted for message in self.messages)


def makers_of(content: list[Json]) -> tuple[str, ...]:
    """Of an assistant message. None if it is the model's."""
    if not content or not str(content[-1].get("id")).startswith(MADE_CALL_PREFIX):
        return ()
    return tuple(MADE_BY.findall(text_of(content))) or ("",)


def arguments_of(raw: str) -> Json:
    """The model wrote these, so they need not be JSON."""
    try:
        arguments = codec.loads(raw)
    except ValueError:
        return {}
    return arguments if isinstance(arguments, dict) else {}


NO_MESSAGE = Message("", 0, 0, 0, 0, "answer", "", 0, 0)


@dataclass(slots=True)
class Call:
    id: str
    tool: str
    arguments: Json
    asked_in: Message = NO_MESSAGE  # For one that is judged by itself.

    @property
    def subject(self) -> str:
        for name in SUBJECT_ARGUMENTS:
            if isinstance(value := self.arguments.get(name), str):
                return value[:SUBJECT_CHARS]
        return ", ".join(self.changed_paths)[:SUBJECT_CHARS]

    @property
    def folder(self) -> str:
        """Where a command runs, if not in the workspace itself."""
        return str(self.arguments.get("workdir") or "")

    @property
    def changes_files(self) -> bool:
        return self.tool in WRITERS and self.arguments.get("command") != "view"

    @property
    def changed_paths(self) -> tuple[str, ...]:
        """As the model spelt them."""
        if not self.changes_files:
            return ()
        if isinstance(patch := self.arguments.get("input"), str):
            return tuple(dict.fromkeys(path.strip() for path in PATCHED_FILE.findall(patch)))
        path = self.arguments.get("file_path") or self.arguments.get("path")
        return (path,) if isinstance(path, str) else ()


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


@dataclass(slots=True)
class Result:
    message: Message
    call: Call
    text: str
