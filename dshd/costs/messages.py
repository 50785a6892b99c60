"""The ledger's operations: what each takes and gives."""

from dshd.base.messages import AboutSession, Count, Name, Request, Shape
from dshd.base.ranges import Range


class Figures(Shape):
    accounts: dict[str, int]
    net: int
    counts: dict[str, int]
    carried_tokens: int
    skipped: dict[str, int]
    drops: dict[str, int]
    spent: dict[str, int]
    money: dict[str, float]


class Group(Figures, omit_defaults=True):
    session_id: str | None = None  # One of these three says which it is.
    tool: str | None = None
    day: str | None = None


class Report(Figures):
    session_id: str | None
    currency: str
    unpriced_models: list[str]
    by_session: list[Group]
    by_tool: list[Group]
    by_day: list[Group]


class ShowStats(Request[Report], tag="stats"):
    session: Name | None = None


class ShortenedResult(Shape):
    message_id: str
    turn: int
    tool: str
    subject: str
    saved: dict[str, int]
    saved_tokens: int
    call_id: str
    inherited: bool  # From before a fork, and so in the parent's figures.


class ShortenedResults(Shape):
    total: int
    inherited: int
    results: list[ShortenedResult]
    net_by_turn: list[dict[str, int]]


class ShowShortened(AboutSession[ShortenedResults], tag="shortened"):
    limit: Count = 100


class BothForms(Shape):
    shown: str
    original: str
    left_out: list[Range]  # The original's lines that the short form does not have as they are, from 1.


class ShowOriginal(AboutSession[BothForms], tag="original"):
    message_id: Name
