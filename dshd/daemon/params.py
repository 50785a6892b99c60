"""What each socket operation takes. Unknown fields are ignored, so that newer clients can talk to this daemon."""

from typing import Annotated

import msgspec

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=1024)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Params(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class ModelRequest(Params, frozen=True):
    session_id: Name
    revision: str | None = None


class Applied(Params, frozen=True):
    session_id: Name
    revision: str


class StepStart(Params, frozen=True):
    session_id: Name
    text: str


class ToolCall(Params, frozen=True):
    session_id: Name
    call_id: Name


class ToolResult(ToolCall, frozen=True):
    text: str
    exit_code: int | None = None


class AnySession(Params, frozen=True):
    session: Name | None = None


class OneSession(Params, frozen=True):
    session: Name


class Original(OneSession, frozen=True):
    message_id: Name


class Listing(Params, frozen=True):
    limit: Count | None = None


class DropPreview(OneSession, frozen=True):
    first: Count = msgspec.field(name="from")
    last: Count = msgspec.field(name="to")
    also: Annotated[tuple[Count, ...], msgspec.Meta(max_length=10)] = ()
    audit_only: bool = False


class UndropPreview(OneSession, frozen=True):
    first: Count | None = msgspec.field(name="from", default=None)
    last: Count | None = msgspec.field(name="to", default=None)


class BudgetPreview(OneSession, frozen=True):
    budget: Count
    keep: Count
    audit_only: bool = False


class AnswerRef(Params, frozen=True):
    turn: Count
    session: Name | None = None


class Compare(OneSession, frozen=True):
    answers: Annotated[tuple[AnswerRef | None, ...], msgspec.Meta(max_length=3)] = ()
    diff_only: bool = False
    search: str = ""
