"""Sums of the bill for the three kinds of limit. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from dshd.base.clock import DAY_MS, HOUR_MS, MINUTE_MS
from dshd.costs.hours import local_day
from dshd.costs.prices import Pricer
from dshd.costs.unlogged import UnloggedCall
from dshd.guard.messages import LimitKind
from dshd.index.spending import SLOT_MS, Spent
from dshd.sessions.ids import line_of


class Priced(NamedTuple):
    total: float
    by_day: dict[date, float]
    timed: list[tuple[int, float]]  # For its last hour: when each amount was spent, at the latest.
    unpriced: set[str]


class Spender:
    """One session's own spending. It is priced once, as a new one takes its place when the log grows."""

    def __init__(
        self,
        session_id: str,
        parent: str | None = None,
        logged: Sequence[Spent] = (),
        by_minute: Sequence[Spent] | None = None,
        calls: Sequence[UnloggedCall] = (),
    ) -> None:
        self.session_id, self.parent = session_id, parent
        self.logged, self.by_minute, self.calls = list(logged), by_minute, list(calls)
        self.last_ms = max([spent.time_ms for spent in logged[-1:]] + [call.time_ms for call in calls[-1:]], default=0)
        self._priced: dict[Pricer, Priced] = {}

    def priced(self, pricer: Pricer) -> Priced:
        if pricer not in self._priced:
            by_day: defaultdict[date, float] = defaultdict(float)
            unpriced = set()
            for spent in [*self.logged, *(call.spent for call in self.calls)]:
                cost = pricer.cost_of(spent)
                by_day[pricer.period_of(spent.slot).day] += cost or 0.0
                if cost is None:
                    unpriced.add(spent.model.label)
            timed = [(time_ms, pricer.cost_of(spent) or 0.0) for time_ms, spent in self._last_hour()]
            self._priced[pricer] = Priced(sum(by_day.values()), dict(by_day), timed, unpriced)
        return self._priced[pricer]

    def _last_hour(self) -> Iterator[tuple[int, Spent]]:
        """The record has only quarters of an hour, so a deleted session may count for a few minutes too long."""
        since_ms = self.last_ms - HOUR_MS - SLOT_MS
        if self.by_minute is None:
            yield from ((spent.time_ms + SLOT_MS, spent) for spent in self.logged if spent.time_ms > since_ms)
        for spent in self.by_minute or ():
            yield (spent.slot + 1) * MINUTE_MS, Spent(spent.slot * MINUTE_MS // SLOT_MS, *spent[1:])
        yield from ((call.time_ms, call.spent) for call in self.calls if call.time_ms > since_ms)


class Spenders:
    def __init__(self) -> None:
        self._by_id: dict[str, Spender] = {}
        self._children: defaultdict[str, set[str]] = defaultdict(set)
        self._recent: dict[str, Spender] = {}  # They may have spent something today.

    def get(self, session_id: str) -> Spender:
        return self._by_id.get(session_id) or Spender(session_id)

    def put(self, spender: Spender) -> None:
        self._by_id[spender.session_id] = self._recent[spender.session_id] = spender
        if spender.parent:
            self._children[spender.parent].add(spender.session_id)

    def root_of(self, session_id: str) -> str:
        """The user's own session, for a subagent."""
        return line_of(session_id, lambda child: self.get(child).parent)[-1]

    def family_of(self, root_id: str) -> list[Spender]:
        ids, waiting = {root_id}, [root_id]
        while waiting:
            new = self._children.get(waiting.pop(), set()) - ids
            ids |= new
            waiting += new
        return list(map(self.get, ids))

    def recent(self, time_ms: int) -> Iterable[Spender]:
        """A day can have 25 hours."""
        since_ms = time_ms - DAY_MS - HOUR_MS - SLOT_MS
        self._recent = {session_id: one for session_id, one in self._recent.items() if one.last_ms > since_ms}
        return self._recent.values()

    def counted_by(self, kind: LimitKind, root_id: str, time_ms: int) -> Iterable[Spender]:
        return self.family_of(root_id) if kind == "session" else self.recent(time_ms)


def spent_by(spenders: Iterable[Spender], kind: LimitKind, pricer: Pricer, time_ms: int) -> float:
    """In the span of time that this kind of limit covers."""
    if kind == "session":
        return sum([spender.priced(pricer).total for spender in spenders])
    if kind == "day":
        today = local_day(time_ms)
        return sum([spender.priced(pricer).by_day.get(today, 0.0) for spender in spenders])
    since_ms = time_ms - HOUR_MS
    lately = (spender for spender in spenders if spender.last_ms + SLOT_MS > since_ms)
    return sum([cost for spender in lately for at, cost in spender.priced(pricer).timed if at > since_ms])
