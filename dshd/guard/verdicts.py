"""Whether a request may go, and what lifts a stop. No I/O."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from dshd.base.clock import HOUR_MS
from dshd.base.money import Currency
from dshd.costs.hours import local_day
from dshd.costs.prices import Pricer
from dshd.guard.loops import Loop
from dshd.guard.messages import Allowance, Amount, LimitKind, Reading
from dshd.guard.spenders import Spenders, spent_by
from dshd.guard.state import GuardState


@dataclass(frozen=True)
class Balance:
    """How one of the user's own sessions stands with the limits, at one moment."""

    state: GuardState
    spenders: Spenders
    root_id: str
    time_ms: int
    pricer_of: Callable[[Currency], Pricer]

    def spent(self, kind: LimitKind, currency: Currency) -> float:
        counted = self.spenders.counted_by(kind, self.root_id, self.time_ms)
        return spent_by(counted, kind, self.pricer_of(currency), self.time_ms)

    def split(self, kind: LimitKind, currency: Currency) -> tuple[float, float, float]:
        """What the session itself, its subagents and other sessions spent of that."""
        pricer, family = self.pricer_of(currency), self.spenders.family_of(self.root_id)
        own = spent_by([self.spenders.get(self.root_id)], kind, pricer, self.time_ms)
        with_subagents = spent_by(family, kind, pricer, self.time_ms)
        return own, round(with_subagents - own, 10), round(self.spent(kind, currency) - with_subagents, 10)

    def readings(self) -> list[Reading]:
        return [
            Reading(kind, limit.amount, limit.currency, self.spent(kind, limit.currency), self._allowed_more(kind))
            for kind, limit in self.state.limits.items()
        ]

    @property
    def held_until(self) -> int | None:
        until = self.state.later.get(self.root_id, 0)
        return until if until > self.time_ms else None

    def lifts(self, asked: Amount | None) -> dict[LimitKind, Amount]:
        """By default as much again as the smallest limit that is reached. An amount can also be allowed ahead."""
        reached = [reading for reading in self.readings() if reading.is_reached]
        if not reached:
            return {"session": asked} if asked and "session" in self.state.limits else {}
        smallest = min(reached, key=lambda reading: reading.amount)
        return {reading.kind: asked or Amount(smallest.amount, smallest.currency) for reading in reached}

    def allowance(self, kind: LimitKind, more: Amount) -> Allowance:
        limit, start = self.state.limits[kind], self.spent("session", more.currency)
        if kind == "session" and limit.currency == more.currency:
            start = max(start + self._allowed_more(kind), limit.amount)
        tomorrow = datetime.combine(local_day(self.time_ms) + timedelta(1), time()).astimezone()
        until = {"session": None, "hour": self.time_ms + HOUR_MS, "day": round(tomorrow.timestamp() * 1000)}[kind]
        return Allowance(kind, start + more.amount, more.currency, until)

    def _allowed_more(self, kind: LimitKind) -> float:
        for allowance in self.state.allowances.get(self.root_id, ()):
            if allowance.limit == kind and (allowance.until is None or allowance.until > self.time_ms):
                return max(0.0, allowance.up_to - self.spent("session", allowance.currency))
        return 0.0


def must_stop(loop: Loop | None, most_times: int, allowed: tuple[int, int] | None) -> bool:
    """`allowed` is a loop's first event, and how often it had run when the user said to go on."""
    if loop is None or not most_times:
        return False
    return loop.times - (allowed[1] if allowed and allowed[0] == loop.first.seq else 0) >= most_times


def may_stop_soon(loop: Loop | None, most_times: int) -> bool:
    """The log may lack the last step, so this errs on the side of asking."""
    return most_times > 0 and 2 * ((loop.times if loop else 1) + 1) >= most_times
