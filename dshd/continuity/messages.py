"""The operations that carry work over: what each takes and gives."""

from dshd.base.messages import AboutSession, Hook, Shape
from dshd.base.ranges import Range


class Note(Shape, omit_defaults=True):
    text: str | None = None


class StepStart(Hook[Note], tag="stepStart"):
    text: str


class HandOver(Shape):
    session_id: str
    cwd: str | None
    drop_turns: list[Range]
    warnings: list[str]
    markdown: str
    for_next_session: str


class ShowHandOver(AboutSession[HandOver], tag="handoff"):
    pass
