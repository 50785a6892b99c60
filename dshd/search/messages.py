"""`search` and `show`: what each takes and gives."""

from typing import Annotated, Literal

import msgspec

from dshd.base.messages import AboutSession, Count, Name, Request, Shape
from dshd.base.ranges import Range

Kind = Literal["prompt", "answer", "call", "result", "summary", "title", "change"]
HITS = 20


class Hit(Shape):
    session: str
    cwd: str | None
    turn: int
    kind: Kind
    snippet: str
    marks: list[tuple[int, int]]  # Where the words stand in the snippet, in code points.
    tool: str
    time: int
    title: str
    name: str  # The shortest that a command takes for this session.
    dropped: bool
    subagent: bool
    archived: bool


class Hits(Shape):
    hits: list[Hit]
    more: bool
    warnings: list[str]
    partial: bool = False  # No message has all the words, so these have some of them.
    pending: int = 0  # Older logs that are still being read, and were not searched.


class Search(Request[Hits], tag="search"):
    query: Annotated[str, msgspec.Meta(max_length=4096)]
    folder: Name | None = None  # Only in the workspace that this belongs to.
    limit: Count = HITS  # 0 is all.
    asker: Name | None = None  # The session whose model asks.
    since_ms: Count = 0
    until_ms: Count | None = None
    files: Annotated[
        list[Name], msgspec.Meta(max_length=2)
    ] = []  # Spellings of one path. The first that any changed counts.


class Shown(Shape):
    turn: int
    kind: Kind
    text: str
    tool: str = ""
    dropped: bool = False


class Transcript(Shape):
    session_id: str
    cwd: str | None
    title: str
    messages: list[Shown]
    warnings: list[str]


class ShowTranscript(AboutSession[Transcript], tag="show"):
    turns: list[Range] = []
    as_sent: bool = False
    brief: bool = False
    asker: Name | None = None
