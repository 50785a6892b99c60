"""How many of the oldest turns have to go for a session to fit a budget, and when a drop pays for itself. No I/O."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from dshd.base.ranges import Ranges
from dshd.base.settings import Price
from dshd.scalpel.context import sent_messages, sent_tokens
from dshd.sessions.turns import Session


class Fit(NamedTuple):
    fits: bool
    last_dropped: int  # 0 if the session fits as it is. If it cannot fit, the furthest that a drop may go.
    tokens: int


def fit(session: Session, dropped: Ranges, budget: int, keep: int, tokens_under: Callable[[Ranges], int]) -> Fit:
    """`tokens_under` counts restored text too, which is dear, so it is asked only once the plain sum fits."""
    sizes: Counter[int] = Counter()
    for message in sent_messages(session, dropped):
        if message.part != "standing":
            sizes[message.turn] += message.tokens
    furthest = max(0, min(session.last_turn.number - keep, session.last_closed_turn))
    left = sent_tokens(session, dropped)
    for last in (0, *(number for number in session.turns if number <= furthest)):
        left -= sizes[last] if last else 0
        if left <= budget and (tokens := tokens_under(dropped | Ranges.span(1, last))) <= budget:
            return Fit(True, last, tokens)
    return Fit(False, furthest, tokens_under(dropped | Ranges.span(1, furthest)))


def payback_requests(price: Price | None, cold_tokens: int, saved_tokens: int) -> int | None:
    """The cold tokens turn from hits into misses once; each request then saves the dropped tokens' hits."""
    if price is None or saved_tokens <= 0 or not price.cache_hit:
        return None
    return max(0, math.ceil(round((price.cache_miss / price.cache_hit - 1) * cold_tokens / saved_tokens, 6)))
