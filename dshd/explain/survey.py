"""Where one session's money went in ways that the user could change. No I/O.

No money is counted twice. A request that only went round a loop belongs to the loop. Of any other, what a broken cache
added belongs to that cause, and the text that it carried is then priced as the hits that it would have been.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from dshd.costs.caches import cache_of
from dshd.costs.hours import local_day
from dshd.costs.standing import Standing, StandingSpan
from dshd.explain.trace import Priced, Trace
from dshd.guard.loops import LoopWatch
from dshd.sessions.session import Session
from dshd.sessions.standing import StandingPart
from dshd.sessions.tools import tool_named
from dshd.sessions.turns import Turn

SHORT_LOOP = 5  # Rounds. DSH's second reminder has had its chance by then.
AVOIDABLE_CAUSES = ("model", "effort", "tools", "system-prompt", "plugin")
LONG_HISTORY_TOKENS = 30_000
NOTE_TOKENS = 200
LEAST_FILES = 2  # On each side of a change of work.


class Subject(NamedTuple):
    day: date
    kind: str  # A cause, `loop`, `server`, `skill`, `unrelated` or `reasoning`.
    name: str


class Stake(NamedTuple):
    requests: int = 0
    amount: float = 0.0
    peak_added: float = 0.0  # Of that amount.
    tokens: int = 0  # The most in one request.

    def plus(self, other: "Stake") -> "Stake":
        requests, amount, peak_added = (
            self.requests + other.requests,
            self.amount + other.amount,
            self.peak_added + other.peak_added,
        )
        return Stake(requests, amount, peak_added, max(self.tokens, other.tokens))


class Survey(NamedTuple):
    session_id: str
    stakes: list[tuple[Subject, Stake]]
    called: list[tuple[str, str]]  # The servers and skills, each with its kind.


def survey(trace: Trace) -> Survey:
    session, looping = trace.session, set(_past_short_loops(trace))
    stakes: defaultdict[Subject, Stake] = defaultdict(Stake)
    carried: defaultdict[tuple[date, StandingSpan], Stake] = defaultdict(Stake)
    folded: defaultdict[str, int] = defaultdict(int)  # The tokens that each plugin has taken out.
    changes = set() if session.header.is_subagent else set(changes_of_work(session))
    old_work, old_work_turn, last = 0, 0, None
    for request in trace.priced:
        row, rates, day = request.row, request.rates, local_day(request.row.time)
        if row.cold and row.cold.cause == "compaction":
            old_work, folded = 0, defaultdict(int)
        if last and row.turn in changes and row.turn != last.row.turn:
            history = last.usage.prompt - round(last.standing.tokens) - NOTE_TOKENS
            old_work, old_work_turn = (history, row.turn) if history >= LONG_HISTORY_TOKENS else (0, 0)
        found: list[tuple[str, str, Stake]] = []
        if row.seq in looping:
            found.append(("loop", str(row.turn), _stake(request, row.cost or 0.0)))
        else:
            is_avoidable = _is_avoidable(request)
            if row.cold and is_avoidable:
                found.append((row.cold.cause, row.cold.by, _stake(request, row.cold.cost or 0.0, row.cold.tokens)))
                folded[row.cold.by] += request.removed_tokens if row.cold.cause == "plugin" else 0
            found += [
                ("plugin", name, _stake(request, -size * rates.hit, requests=0))
                for name, size in folded.items()
                if size
            ]
            hits = request.usage.cache_read + (row.cold.tokens if row.cold and is_avoidable else 0)
            a_token = rates.write - request.standing.hit_share(hits) * rates.cold
            carried[day, request.standing] = carried[day, request.standing].plus(_stake(request, a_token))
            if old_work:
                tokens = min(old_work, max(0, request.usage.prompt - round(request.standing.tokens)))
                missed = max(0.0, tokens - max(0.0, hits - request.standing.tokens))
                found.append(
                    ("unrelated", str(old_work_turn), _stake(request, tokens * rates.hit + missed * rates.cold, tokens))
                )
            found.append(("reasoning", "", _stake(request, request.reasoning_tokens * rates.output)))
        for kind, name, stake in found:
            stakes[Subject(day, kind, name)] = stakes[Subject(day, kind, name)].plus(stake)
        last = request
    for subject, stake in _by_part(carried):
        stakes[subject] = stakes[subject].plus(stake)
    called = [_optional_name(part) for part in session.reader(Standing).calls]
    return Survey(session.id, list(stakes.items()), [name for name in called if name])


def _stake(request: Priced, amount: float, tokens: int = 0, requests: int = 1) -> Stake:
    return Stake(requests, amount, amount * request.rates.peak_share, tokens)


def _is_avoidable(request: Priced) -> bool:
    """After a long pause, the cache would have been cold whatever changed."""
    cold = request.row.cold
    return cold is not None and cold.cause in AVOIDABLE_CAUSES and request.pause_ms < cache_of(request.model).gone_ms


def _optional_name(part: StandingPart) -> tuple[str, str] | None:
    """Of a part that the user can turn off by itself."""
    if part.kind == "server":
        return "server", part.name
    return ("skill", part.skill) if part.skill else None


def _by_part(prices_of_a_token: dict[tuple[date, StandingSpan], Stake]) -> Iterator[tuple[Subject, Stake]]:
    for (day, span), price in prices_of_a_token.items():
        for part, tokens in span.sizes.items():
            if name := _optional_name(part):
                yield (
                    Subject(day, *name),
                    Stake(price.requests, price.amount * tokens, price.peak_added * tokens, round(tokens)),
                )


def _past_short_loops(trace: Trace) -> Iterator[int]:
    """The `seq` of each request that a stop after `SHORT_LOOP` rounds would have spared."""
    seqs = [request.row.seq for request in trace.priced]
    for loop in trace.session.reader(LoopWatch).loops:
        if loop.times > SHORT_LOOP:
            again = seqs[bisect_left(seqs, loop.first_round_seq) : bisect_left(seqs, loop.last.seq)]
            yield from again[round(len(again) * (SHORT_LOOP - 1) / (loop.times - 1)) :]


def changes_of_work(session: Session) -> Iterator[int]:
    """Each turn from which on no file of the earlier turns was read or written again."""
    files = {number: _files_of(turn) for number, turn in session.turns.items()}
    last_use = {name: number for number, names in files.items() for name in names}
    seen: set[str] = set()
    in_use_until = 0
    for number, names in files.items():
        if names and number > in_use_until and min(len(seen), len(last_use) - len(seen)) >= LEAST_FILES:
            yield number
        seen |= names
        in_use_until = max([in_use_until, *(last_use[name] for name in names)])


def _files_of(turn: Turn) -> set[str]:
    """By their last name, as one file is spelt in many ways."""
    deeds = [deed for message in turn.messages if message.part == "tool" for deed in message.deeds]
    viewed = [deed.subject for deed in deeds if tool_named(deed.kind).role == "view"]
    paths = [*viewed, *(path for deed in deeds for path in deed.changed)]
    return {path.replace("\\", "/").rpartition("/")[2].casefold() for path in paths if path}
