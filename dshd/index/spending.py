"""What one session spent, finely enough to price it later in any time zone. It holds no text of the session's."""

from bisect import bisect_left
from typing import Literal, NamedTuple

import msgspec

from dshd.base.clock import MINUTE_MS
from dshd.sessions.usage import Model, Usage

SLOT_MS = 15 * MINUTE_MS  # Every time zone's days, and the peak hours, start on a quarter of an hour.
PRICE_STEPS = (0, 32_000, 100_000, 128_000, 200_000, 256_000, 272_000, 512_000, 524_288)  # Of the prompt's tokens.

# Calls that are known to have been made, with no usage of their own. Each has the purpose that usage is found under.
WITHOUT_USAGE = {"title-asked": "title", "search-asked": "search", "interrupted": "cut-off"}
PAID_BY_THE_CALL = ("search-api", "fetch-api")
NO_REQUESTS = frozenset({*WITHOUT_USAGE, *PAID_BY_THE_CALL})


class Spent(NamedTuple):
    """Requests that have the same price."""

    slot: int
    model: Model
    purpose: str
    step: int  # The last of `PRICE_STEPS` that each prompt was above.
    requests: int
    usage: Usage

    @classmethod
    def on(cls, time_ms: int, model: Model, purpose: str, usage: Usage) -> "Spent":
        return cls(time_ms // SLOT_MS, model, purpose, price_step(usage.prompt), 1, usage)

    @property
    def time_ms(self) -> int:
        return self.slot * SLOT_MS

    @property
    def group(self) -> tuple[int, Model, str, int]:
        return self[:4]


def price_step(prompt_tokens: int) -> int:
    return PRICE_STEPS[max(0, bisect_left(PRICE_STEPS, prompt_tokens) - 1)]


class Stretch(msgspec.Struct, array_like=True, gc=False):
    """The part of a log that one session wrote. Its forks have copies of it, or of its beginning."""

    first_reply: str = ""  # Its id and time, which are the same in each copy.
    spent: list[Spent] = []

    @property
    def requests(self) -> int:
        return sum([spent.requests for spent in self.spent])


class Spending(msgspec.Struct, rename="camel", gc=False):
    version: Literal[1]
    session_id: str
    created_at: int
    cwd: str | None
    parent: str | None
    is_subagent: bool
    own: Stretch
    inherited: list[Stretch] = []  # Oldest first.

    @property
    def requests(self) -> int:
        return sum([stretch.requests for stretch in (self.own, *self.inherited)])


class Pause(NamedTuple):
    """Between two requests, of which the second extended the first."""

    model: Model
    length_ms: int
    was_warm: bool


class Indexed(NamedTuple):
    """What the index has on a log that is still there."""

    spending: Spending
    title: str
    is_damaged: bool
    active_ms: int  # The time of its last request or turn.
    has_dshds_messages: bool


class Found(NamedTuple):
    indexed: list[Indexed]
    deleted: list[Spending]  # Only the record has these.
    unreadable: list[str]  # For each such log, why.
