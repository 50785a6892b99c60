"""The follow-ups' operation: what it takes and gives."""

from dshd.base.messages import Hook, Shape


class MadeCall(Shape):
    id: str
    name: str
    arguments: str  # As JSON.


class MadeStep(Shape, omit_defaults=True):
    after: str | None = None  # The id of the message that it follows.
    reasoning: str | None = None
    text: str | None = None
    calls: list[MadeCall] = []


class NextStep(Hook[MadeStep], tag="nextStep"):
    pass
