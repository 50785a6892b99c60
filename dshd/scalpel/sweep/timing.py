"""When a ceiling looks for a sweep in one session, live or in a replay. No I/O."""

from dshd.scalpel.plan import Plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.sweep.choice import Sweep, under_ceiling
from dshd.sessions.session import Session

EARLY_SHARE = 0.5  # Of the ceiling. A session this large will probably reach it, and a cold moment is the cheapest.
GROWTH_BEFORE_RETRY = 1.02  # A search reads the whole session, so this keeps their sum linear in its length.


class Timing:
    def __init__(self) -> None:
        self._fruitless: tuple[object, int] = None, 0  # What the last such search went by, and the messages then.

    def due(
        self, session: Session, rule: Rule, plan: Plan, ceiling: int, keep_requests: int, *, is_cold: bool
    ) -> Sweep | None:
        if plan.sent_tokens(session) <= ceiling * (EARLY_SHARE if is_cold else 1):
            return None
        basis, (last_basis, messages) = (rule, ceiling, keep_requests, session.replacements, is_cold), self._fruitless
        if basis == last_basis and len(session.surface) < messages * GROWTH_BEFORE_RETRY:
            return None
        sweep = under_ceiling(session, rule, ceiling, keep_requests, is_cold=is_cold)
        if sweep is None:
            self._fruitless = basis, len(session.surface)
        return sweep
