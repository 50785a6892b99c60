"""The `cost` operation: what it takes and gives."""

from datetime import date
from typing import Literal

from dshd.base.messages import Name, Request, Shape

By = Literal["day", "week", "project", "session", "model"]


class Money(Shape):
    cache_hit: float
    cache_miss: float
    output: float


class Row(Shape):
    key: str
    requests: int
    usage: dict[str, int]
    hit_rate: float | None
    cost: float | None  # None if no request has a price. It and the next two leave out those that have none.
    split: Money | None
    peak_added: float | None
    unpriced_models: list[str]
    title: str | None = None  # Only a session's row has a title and a folder.
    cwd: str | None = None


class CostReport(Shape):
    by: By
    currency: str
    rows: list[Row]
    total: Row
    without_usage: dict[str, int]
    warnings: list[str]


class ShowCost(Request[CostReport], tag="cost"):
    by: By = "day"
    since: date | None = None
    until: date | None = None
    session: Name | None = None  # With its subagents.
