"""The `compare` operation: what it takes and gives."""

from typing import Annotated

import msgspec

from dshd.base.messages import AboutSession, Count, Name, Shape


class Span(Shape, gc=False):
    text: str
    changed: bool


class Look(Shape):
    """How to draw one cell by itself."""

    kind: str
    markdown: str | None  # None if that is its text.
    depth: int  # In lists.
    columns: list[str]  # Of a table's row.


class Row(Shape):
    index: int  # So that a reader can tell how many rows were filtered out before it.
    same: bool
    cells: list[list[Span] | None]
    groups: list[int | None] = []  # Equal for cells that agree.
    moved: bool = False  # The other answers have it somewhere else.
    looks: list[Look | None] = []


class Answer(Shape):
    session_id: str
    turn: int
    prompt: str
    model: str | None
    ending: str | None
    text: str
    usage: dict[str, int] | None
    unreported: list[str]
    total_tokens: int | None
    hit_rate: float | None


class Comparison(Shape):
    total_rows: int
    different_rows: int
    rows: list[Row]
    answers: list[Answer] = []
    warnings: list[str] = []


class AnswerRef(Shape):
    turn: Count
    session: Name | None = None


class Compare(AboutSession[Comparison], tag="compare"):
    answers: Annotated[tuple[AnswerRef | None, ...], msgspec.Meta(max_length=3)] = ()
    diff_only: bool = False
    search: str = ""
    oldest_first: bool = False  # Where one answer is named, and its partner is chosen for it.
