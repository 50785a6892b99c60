"""What has to go for a session to fit a budget, and when a cut pays for itself. No I/O."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from dshd.base.money import Rates
from dshd.base.ranges import Ranges
from dshd.scalpel.plan import make_plan
from dshd.scalpel.rules import MAX_TURN, Rule
from dshd.scalpel.sweep.choice import choose
from dshd.sessions.session import Session


class Fit(NamedTuple):
    fits: bool
    added: Rule  # If it cannot fit, all that may go.
    tokens: int


def fit(session: Session, rule: Rule, budget: int, keep: int) -> Fit:
    return _oldest_first(session, rule, budget, keep, lambda turns: Rule(drop=turns))


def fit_gently(session: Session, rule: Rule, budget: int, keep: int, keep_requests: int) -> Fit:
    """A sweep, then the work of the oldest turns, and only then whole turns."""
    kept = Ranges.span(session.last_turn.number - keep + 1, MAX_TURN)
    added = Rule(swept=choose(session, rule, budget, keep_requests, kept).items)
    added |= _oldest_first(session, rule | added, budget, keep, lambda turns: Rule(work=turns)).added
    found = fit(session, rule | added, budget, keep)
    plan = make_plan(session, rule | added | found.added)
    swept = added.swept & {item.id for items in plan.put_away.values() for item in items}
    return found._replace(added=replace(found.added, work=added.work & plan.turns("work"), swept=swept))


def _oldest_first(session: Session, rule: Rule, budget: int, keep: int, cut: Callable[[Ranges], Rule]) -> Fit:
    def through(last: int) -> Fit:
        """Making a plan is dear, so this is asked only once the plain sum fits."""
        added = cut(Ranges.span(1, last) - rule.pins)
        tokens = make_plan(session, rule | added).sent_tokens(session)
        return Fit(tokens <= budget, added, tokens)

    furthest = max(0, min(session.last_turn.number - keep, session.last_closed_turn))
    now, at_most = make_plan(session, rule), make_plan(session, rule | cut(Ranges.span(1, furthest) - rule.pins))
    savings: Counter[int] = Counter()
    for message in session.surface:
        savings[message.turn] += now.size_of(message) - at_most.size_of(message)
    left = now.sent_tokens(session) - sum(now.added_tokens.values())
    for last in (0, *(number for number in session.turns if number <= furthest)):
        left -= savings[last] if last else 0
        if left <= budget:
            found = through(last)
            if found.fits:
                return found
    return through(furthest)


def payback_requests(rates: Rates | None, cold_tokens: int, saved_tokens: int) -> int | None:
    """The cold tokens turn from hits into misses once; each request then saves the dropped tokens' hits."""
    if rates is None or saved_tokens <= 0 or not rates.hit:
        return None
    return max(0, math.ceil(round(rates.cold / rates.hit * cold_tokens / saved_tokens, 6)))
