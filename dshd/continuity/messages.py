"""The operations that carry work over: what each takes and gives."""

import msgspec

from dshd.base.messages import AboutSession, Hook, Name, Request, Shape
from dshd.base.ranges import Range


class Note(Shape, omit_defaults=True):
    text: str | None = None


class StepStart(Hook[Note], tag="stepStart"):
    text: str
    on_path: bool = True  # Whether the model's shell finds `dshd` by its name.


class HandOver(Shape):
    session_id: str
    cwd: str | None
    drop_turns: list[Range]
    warnings: list[str]
    markdown: str
    for_next_session: str


class ShowHandOver(AboutSession[HandOver], tag="handoff"):
    turns: list[Range] = []


class NextNote(Shape):
    cwd: str | None = None
    text: str = ""
    source: str | None = msgspec.field(default=None, name="from")
    only_if_asked: bool = False
    unasked: str = ""  # What it is told instead if its first message does not ask to go on.
    session_id: str | None = None  # The one named, or the workspace's newest.
    given: str = ""  # The note that this session itself was given.
    notices: list[str] = []


class ShowNote(Request[NextNote], tag="note"):
    session: Name | None = None
    folder: Name | None = None
