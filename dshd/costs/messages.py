"""The ledger's operations: what each takes and gives."""

from dshd.base.messages import AboutSession, Name, Request, Shape


class Figures(Shape):
    accounts: dict[str, int]
    net: int
    counts: dict[str, int]
    carried_tokens: int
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


class ShortenedResults(Shape):
    total: int
    results: list[ShortenedResult]
    net_by_turn: list[dict[str, int]]


class ShowShortened(AboutSession[ShortenedResults], tag="shortened"):
    pass


class BothForms(Shape):
    shown: str
    original: str


class ShowOriginal(AboutSession[BothForms], tag="original"):
    message_id: Name
