"""The `config` operation: what it takes and gives."""

from dshd.base.messages import Breakage, Request, Shape


class Config(Shape):
    file: str
    preset: str
    ceiling: int | None
    notes: bool
    currency: str
    rate: float | None  # Yuan for a dollar.
    notices: list[str]
    errors: list[Breakage]  # Of any file that the user edits.


class ShowConfig(Request[Config], tag="config"):
    pass
