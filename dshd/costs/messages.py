"""The operations on the bill and the ledger: what each takes and gives."""

from datetime import date
from typing import Literal

from dshd.base.messages import AboutSession, Count, Name, Request, Shape
from dshd.base.ranges import Range

By = Literal["day", "week", "project", "session", "model"]


class Money(Shape):
    cache_hit: float
    cache_miss: float  # With what was written to the cache.
    output: float
    fees: float


class Row(Shape):
    key: str
    requests: int
    usage: dict[str, int]
    hit_rate: float | None
    unpriced_models: list[str]
    cost: float | None = None  # None if no request has a price. It and the next three leave out those that have none.
    split: Money | None = None
    peak_added: float | None = None
    subagents: float = 0.0  # Their part of the cost.
    in_other_currency: float = 0.0  # What some of the unpriced models cost, in the only currency that they list.
    title: str | None = None  # Only a session's row has the last four.
    last_day: date | None = None
    cwd: str | None = None
    is_deleted: bool = False


class CostReport(Shape):
    by: By
    currency: str
    rows: list[Row]
    total: Row
    without_usage: dict[str, int]
    warnings: list[str]
    price_lists: dict[str, date]  # The date of the newest list of `deepseek`, and of `others` if they were used.
    today: date  # In the time zone of its days.


class ShowCost(Request[CostReport], tag="cost"):
    by: By = "day"
    since: date | None = None
    until: date | None = None
    session: Name | None = None  # With its subagents.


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
    original_tokens: int
    put_back_tokens: int  # Sent again, as the text that its pointers stood for has gone.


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
