"""The guard's operations: what each takes and gives."""

from typing import Annotated, Literal

import msgspec

from dshd.base.messages import AboutSession, Count, Hook, Name, Request, Shape
from dshd.base.money import Currency

LimitKind = Literal["session", "hour", "day"]
TextKind = Literal["reasoning", "answer"]  # A call's arguments count as an answer.


class Amount(Shape, forbid_unknown_fields=True):
    amount: Annotated[float, msgspec.Meta(gt=0, le=1e9)]
    currency: Currency


class Allowance(Shape):
    """A session and its subagents may go on past one limit, until they have spent this much in all."""

    limit: LimitKind
    up_to: float
    currency: Currency
    until: int | None = None


class Reading(Shape):
    """How one limit stands."""

    kind: LimitKind
    amount: float
    currency: Currency
    spent: float
    allowed_more: float = 0.0  # What is left of the session's allowance.

    @property
    def is_reached(self) -> bool:
        return self.spent >= self.amount and self.allowed_more <= 0


class Question(Shape):
    """For DSH's card."""

    header: str
    question: str
    go_on: str
    hint: str  # It stands under that choice.
    stop: str


class Verdict(Shape):
    action: Literal["go", "ask", "hold"] = "go"
    cause: str = ""  # The kind of limit, `loop` or `later`.
    key: str = ""  # Equal for the requests that one answer settles.
    root_id: str = ""  # The user's own session, which is the one to ask.
    code: str = ""  # With `message`, the turn's error if nobody says to go on.
    message: str = ""
    question: Question | None = None
    facts: dict[str, float | str] = {}  # For the audit.
    unpriced_model: str | None = None  # A limit is set, and cannot count this request.


class MayGo(Hook[Verdict], tag="guard"):
    provider: str = ""
    model: str = ""
    purpose: str = ""  # Empty for a step of a turn.


class Repetition(Shape):
    repeats: bool = False
    usage: dict[str, int] = {}  # An estimate for the request, as one that is cut reports none.
    message: str = ""


class CheckText(Hook[Repetition], tag="replyText"):
    kind: TextKind
    text: Annotated[str, msgspec.Meta(max_length=100_000)]  # The end of what has arrived.
    chars: Count  # Of all that has.


class Limits(Shape):
    limits: dict[str, Amount | None]
    spent: dict[str, float]  # For each kind of limit, in its currency. `session` is there if one was named.
    readings: list[Reading]
    currency: Currency
    today: float  # This and the next two are in that currency.
    session_cost: float
    subagents_cost: float
    session_id: str | None
    unpriced_models: list[str]  # Those of the last day, or of the session, that a limit cannot count.
    is_peak: bool  # Only for a model that has peak prices.
    has_peak_prices: bool
    off_peak_at: int
    held_until: int | None
    should_offer: bool  # No limit was ever set or declined.
    suggested: dict[str, Amount]
    warnings: list[str]


class ShowLimits(Request[Limits], tag="limit"):
    session: Name | None = None
    suggest: bool = False


class Lift(Shape):
    """What `allow` has to write for a session to go on."""

    session_id: str  # Of the user's own session, for a subagent.
    allowances: list[Allowance]
    amounts: dict[str, Amount]  # How much more each of those allows.
    loops: dict[str, tuple[int, int]]  # By session: the loop's first event, and how often it has run.
    is_held: bool


class PreviewAllow(AboutSession[Lift], tag="previewAllow"):
    amount: Amount | None = None


def loop_in_words(calls: list[str]) -> str:
    return " -> ".join(calls)
