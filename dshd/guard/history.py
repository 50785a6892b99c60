"""What the guard would have stopped in logs that are already written, by the functions that judge a live request."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dshd.base.clock import HOUR_MS
from dshd.base.tokens import estimate
from dshd.costs.hours import local_day
from dshd.costs.prices import Pricer
from dshd.guard.loops import Loop, LoopWatch
from dshd.guard.messages import LimitKind, Reading, TextKind
from dshd.guard.repetition import first_repetition
from dshd.guard.state import GuardState
from dshd.guard.verdicts import must_stop
from dshd.router.unshortened import unshortened
from dshd.sessions.billing import Billed
from dshd.sessions.content import calls_in, texts_of
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import AssistantMessage, Event
from dshd.sessions.header import Header
from dshd.sessions.ids import line_of
from dshd.sessions.session import Session
from dshd.sessions.tail import Tail
from dshd.sessions.usage import Usage
from dshd.store.originals import Originals
from dshd.store.settings import GuardSettings, Settings


@dataclass
class Stop:
    kind: str  # `loop`, `text`, or a kind of limit.
    session_id: str
    turn: int
    what: list[str] = field(default_factory=list)  # A loop's calls.
    cost_after: float = 0.0  # What was spent on it from there on.


class Past:
    """One log's stops for loops and for text, and its requests."""

    def __init__(
        self, header: Header, cursor: Cursor, originals: Originals, settings: GuardSettings, pricer: Pricer
    ) -> None:
        self.watch = LoopWatch(partial(unshortened, originals=originals))
        self.session = Session(header, cursor, readers=[self.watch])
        self.stops: list[Stop] = []
        self.requests: list[tuple[int, Billed]] = []  # With its turn.
        self._settings, self._pricer = settings, pricer
        self._stopped: tuple[Loop, Stop] | None = None

    def apply(self, event: Event, frame: int) -> None:
        session = self.session
        session.apply(event, frame)
        billed = session.billing.latest
        if isinstance(event, AssistantMessage) and billed and billed.seq == event.seq:
            self.requests.append((session.last_turn.number, billed))
            self._check_loop(billed)
            if self._settings.repeated_text:
                self._check_text(event, billed)
        if event.seq == session.lineage.inherited_seq:  # All so far is the parent's.
            self.stops, self.requests, self._stopped = [], [], None

    def _check_loop(self, billed: Billed) -> None:
        loop = self.watch.current
        if loop and must_stop(loop, self._settings.repeated_calls, None):
            if not self._stopped or self._stopped[0] is not loop:
                self._stopped = loop, Stop("loop", self.session.id, self.session.last_turn.number, loop.calls)
                self.stops.append(self._stopped[1])
            self._stopped[1].cost_after += self._pricer.cost(billed.model, billed.time_ms, billed.usage) or 0.0

    def _check_text(self, reply: AssistantMessage, billed: Billed) -> None:
        written = [*texts_of(reply.content, "text"), *(call.arguments for call in calls_in(reply.content))]
        texts: list[tuple[TextKind, str]] = [("reasoning", text) for text in texts_of(reply.content, "reasoning")]
        for kind, text in [*texts, *(("answer", text) for text in written)]:
            if (end := first_repetition(text, kind)) is not None:
                rest = Usage(output=min(billed.usage.output, estimate(text[end:])))
                cost = self._pricer.cost(billed.model, billed.time_ms, rest) or 0.0
                self.stops.append(Stop("text", self.session.id, self.session.last_turn.number, [], cost))
                return


def past_of(log: Path, originals: Originals, settings: Settings) -> Past:
    tail = Tail(log, partial(Past, originals=originals, settings=settings.guard, pricer=Pricer(settings.ledger)))
    while tail.step():
        pass
    return tail.fold


class History(NamedTuple):
    """All that is kept of a log for the limits."""

    header: Header
    requests: list[tuple[int, Billed]]


def stops_at_limits(histories: Iterable[History], state: GuardState, settings: Settings) -> list[Stop]:
    """One for each session and limit. The sums go on as they really did, as if every stop had been lifted."""
    parents, requests = {}, []
    for header, own in histories:
        parents[header.id] = header.parent if header.is_subagent else None
        requests += [(billed, header.id, turn) for turn, billed in own]
    requests.sort(key=lambda request: request[0].time_ms)
    stops: dict[tuple[LimitKind, str], Stop] = {}
    shown = Pricer(settings.ledger)
    for kind, limit in state.limits.items():
        pricer, spans = Pricer(settings.ledger, limit.currency), _Spans(kind)
        for billed, session_id, turn in requests:
            root_id = line_of(session_id, parents.get)[-1]
            spent = spans.add(root_id, billed.time_ms, pricer.cost(billed.model, billed.time_ms, billed.usage) or 0.0)
            if Reading(kind, limit.amount, limit.currency, spent).is_reached:
                stop = stops.setdefault((kind, root_id), Stop(kind, session_id, turn))
                stop.cost_after += shown.cost(billed.model, billed.time_ms, billed.usage) or 0.0
    return list(stops.values())


class _Spans:
    def __init__(self, kind: LimitKind) -> None:
        self._kind = kind
        self._sums: defaultdict[object, float] = defaultdict(float)
        self._last_hour: deque[tuple[int, float]] = deque()

    def add(self, root_id: str, time_ms: int, cost: float) -> float:
        """Gives what the limit had counted before this request."""
        key = {"session": root_id, "day": local_day(time_ms), "hour": None}[self._kind]
        if self._kind == "hour":
            self._last_hour.append((time_ms, cost))
            while self._last_hour[0][0] <= time_ms - HOUR_MS:
                self._sums[key] -= self._last_hour.popleft()[1]
        before = self._sums[key]
        self._sums[key] += cost
        return before
