"""What every operation's request and reply is built on. Unknown fields are ignored, so that versions can differ."""

import json
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args

import msgspec

from dshd.base.language import Text, sentence, tr

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=1024)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Shape(msgspec.Struct, rename="camel"):
    """A `Text` in one is worded when it is encoded."""

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self, enc_hook=str)
        return fields

    def encoded(self) -> bytes:
        try:
            return msgspec.json.encode(self, enc_hook=str)
        except UnicodeEncodeError:  # Half an emoji; see `codec.py`.
            return json.dumps(self.to_json()).encode()


R = TypeVar("R", bound=Shape)


class Request(Shape, Generic[R], tag_field="op"):
    """A subclass names its operation with `tag`, and its reply in the brackets."""

    @classmethod
    def reply_type(cls) -> type[R]:
        reply: type[R] = get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]
        return reply


class AboutSession(Request[R]):
    session: Name  # As a user would name it.


class Hook(Request[R]):
    """Asked while DSH waits. A reply with no field set changes nothing."""

    session_id: Name


class Breakage(Shape):
    """What is wrong with a file that the user edits."""

    file: str
    line: int | None
    cause: str
    message: str


class Obstacle(Shape):
    """Why drops do not reach the model."""

    code: Literal["sqlite-store", "older-shim", "lacking-host", "newer-format", "no-shim"]
    message: str
    fix: str
    text: str = ""  # The other two as one statement.

    def __post_init__(self) -> None:
        self.text = self.text or Text(lambda: sentence(self.warning))

    @property
    def forbids_cuts(self) -> bool:
        """A DSH without the shim may have ended since, so there a rule is written, and only not called applied."""
        return self.code != "no-shim"

    @property
    def warning(self) -> str:
        return tr("drops do not reach the model, as {message}. To mend that, {fix}", message=self.message, fix=self.fix)


class Hello(Shape):
    protocol: int
    version: str
    pid: int
    started_at: int
    ops: list[str]


class Ping(Request[Hello], tag="ping"):
    pass
