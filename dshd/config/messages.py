"""The `config` operation: what it takes and gives."""

from dshd.base.messages import Breakage, Request, Shape


class Config(Shape):
    file: str
    preset: str
    ceiling: int | None
    keep_requests: int  # The latest steps, which a sweep spares.
    notes: bool
    currency: str
    loops: int  # How often a call may give the same result. 0 is any number of times.
    repeats: bool  # Whether a reply that repeats itself is cut.
    rate: float | None  # Yuan for a dollar.
    notices: list[str]
    errors: list[Breakage]  # Of any file that the user edits.


class ShowConfig(Request[Config], tag="config"):
    pass
