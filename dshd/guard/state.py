"""limits.json: the user's limits, and what they have allowed or put off. The shim reads it too, to know when to ask."""

from typing import Literal

import msgspec

from dshd.base.messages import Shape
from dshd.base.userfile import ContentError, parse_json
from dshd.guard.messages import Allowance, Amount, LimitKind


class GuardState(Shape, forbid_unknown_fields=True):
    version: Literal[1] = 1
    limits: dict[LimitKind, Amount] = msgspec.field(default_factory=dict)
    allowances: dict[str, list[Allowance]] = msgspec.field(
        default_factory=dict
    )  # This and the next two are by session.
    loops: dict[str, tuple[int, int]] = msgspec.field(default_factory=dict)
    later: dict[str, int] = msgspec.field(default_factory=dict)  # Until when.
    was_offered: bool = False


def parse_state(text: str) -> GuardState:
    try:
        return msgspec.convert(parse_json(text), GuardState)
    except msgspec.ValidationError as error:
        raise ContentError(str(error)) from error
