"""How many of the oldest turns have to go for a session to fit a budget, and when a drop pays for itself. No I/O."""

import math
from collections import Counter
from typing import NamedTuple

from dshd.base.ranges import Ranges
from dshd.base.settings import Price
from dshd.scalpel.plan import make_plan
from dshd.scalpel.rules import Rule
from dshd.sessions.turns import Session


class Fit(NamedTuple):
    fits: bool
    last_dropped: int  # 0 if the session fits as it is. If it cannot fit, the furthest that a drop may go.
    tokens: int


def fit(session: Session, dropped: Ranges, budget: int, keep: int) -> Fit:
    def tokens_through(last: int) -> int:
        """Making a plan is dear, so this is asked only once the plain sum fits."""
        return make_plan(session, Rule(drop=dropped | Ranges.span(1, last))).sent_tokens(session)

    sizes: Counter[int] = Counter()
    for message in make_plan(session, Rule(drop=dropped)).sent(session):
        sizes[message.turn if message.part != "standing" else 0] += message.tokens
    furthest = max(0, min(session.last_turn.number - keep, session.last_closed_turn))
    left = session.schema_tokens + sizes.total()
    for last in (0, *(number for number in session.turns if number <= furthest)):
        left -= sizes[last] if last else 0
        if left <= budget and (tokens := tokens_through(last)) <= budget:
            return Fit(True, last, tokens)
    return Fit(False, furthest, tokens_through(furthest))


def payback_requests(price: Price | None, cold_tokens: int, saved_tokens: int) -> int | None:
    """The cold tokens turn from hits into misses once; each request then saves the dropped tokens' hits."""
    if price is None or saved_tokens <= 0 or not price.cache_hit:
        return None
    return max(0, math.ceil(round((price.cache_miss / price.cache_hit - 1) * cold_tokens / saved_tokens, 6)))
