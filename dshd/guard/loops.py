"""Find the calls that go round in a circle. No I/O but through the function that it is handed."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from dshd.base.keys import heading
from dshd.sessions.calls import Result
from dshd.sessions.results import without_spill_path
from dshd.sessions.session import News, Reader, Session
from dshd.sessions.turns import Message, Said

LONGEST_CYCLE = 4
NAME_CHARS = 80
LONGEST_TIMED_LINE = 50_000
WORTH_NAMING = 3  # Rounds. Real work runs a call again, but hardly a third time for the same result.
FRESH_STARTS = ("user", "schedule", "retry")  # A person has asked for this, so counting begins again.

DURATION = (
    r"\b\d+m\d[\d.]*s\b|(?<![\w.])\d[\d.,]* ?(?:[nµμum]?s|secs?|(?:milli)?seconds?|mins?|minutes?|m|h)\b"
    r"|\d[\d.]* ?(?:毫?秒|分钟)|(?:duration|elapsed|took|latency|time)\w*[\"']?[:= ]+\d[\d.]*"
)
TIMESTAMP = (
    r"\d{4}[-/]\d\d?[-/]\d\d?[T _]\d\d?(?:[:_-]\d\d){1,2}(?:[.,_]\d+)?|(?<![\w:.])\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|\b1[6-9]\d{8}(?:\d{3}|\.\d+)?\b"
)
PASSING_OF_TIME = re.compile(f"{TIMESTAMP}|{DURATION}", re.IGNORECASE)


@dataclass
class Loop:
    calls: list[str]  # Those of one round, in words.
    first: Message  # The first result of the first round.
    first_round_seq: int  # Of the last result of that round.
    last: Message
    times: int


def _differ_only_in_time(line: str, other: str) -> bool:
    """Hooks wait while this runs, so a very long line has to be equal."""
    if line == other or max(len(line), len(other)) > LONGEST_TIMED_LINE:
        return line == other
    return PASSING_OF_TIME.sub("", line) == PASSING_OF_TIME.sub("", other)


class _Seen:
    def __init__(self, result: Result, unshortened: Callable[[Result], Result]) -> None:
        self.result, self.key, self._unshortened = result, result.call.key, unshortened

    @cached_property
    def lines(self) -> list[str] | None:
        """Of its result. None if it was waiting on purpose. Only a call that recurs needs them."""
        text = self._unshortened(self.result).text
        return None if self.result.call.waits_on_purpose(text) else without_spill_path(text).split("\n")

    def repeats(self, earlier: "_Seen") -> bool:
        if self.key != earlier.key or self.lines is None or earlier.lines is None:
            return False
        return len(self.lines) == len(earlier.lines) and all(map(_differ_only_in_time, self.lines, earlier.lines))

    @property
    def name(self) -> str:
        return heading(f"{self.result.call.tool} {self.result.call.subject}", NAME_CHARS)


class LoopWatch(Reader):
    def __init__(self, unshortened: Callable[[Result], Result]) -> None:
        self.loops: list[Loop] = []  # Each that has gone round at least twice.
        self.current: Loop | None = None
        self._unshortened = unshortened
        self._latest: deque[_Seen] = deque(maxlen=LONGEST_CYCLE)
        # By a cycle's length: how many results have repeated, and its start.
        self._runs: dict[int, tuple[int, Message]] = {}

    @property
    def worth_naming(self) -> list[Loop]:
        return [loop for loop in self.loops if loop.times >= WORTH_NAMING]

    def take(self, session: Session, news: News) -> None:
        if isinstance(news, Result):
            self._add(_Seen(news, self._unshortened))
        elif isinstance(news, Said) and news.message.kind in FRESH_STARTS:
            self._latest.clear()
            self._runs, self.current = {}, None

    def _add(self, seen: _Seen) -> None:
        runs = {}
        for length, earlier in enumerate(reversed(self._latest), 1):
            if seen.repeats(earlier):
                repeated, first = self._runs.get(length, (0, earlier.result.message))
                runs[length] = repeated + 1, first
        self._runs, before = runs, list(self._latest)
        self._latest.append(seen)
        # Of the cycles that fit, the one that has gone round most often, and of those the shortest.
        length = max(runs, key=lambda length: runs[length][0] // length, default=0)
        if not length or runs[length][0] < length:
            self.current = None
            return
        repeated, first = runs[length]
        self.current = next((loop for loop in self.loops[-LONGEST_CYCLE:] if loop.first is first), None)
        if self.current is None:
            self.current = Loop([], first, before[-length].result.message.seq, first, 0)
            self.loops.append(self.current)
        if len(self.current.calls) != length:
            self.current.calls = [one.name for one in list(self._latest)[-length:]]
        self.current.last, self.current.times = seen.result.message, repeated // length + 1
