"""Sums of ledger, request and audit lines, fine enough to price later and small enough to keep for good. No I/O."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import msgspec

from dshd.base.clock import HOUR_MS
from dshd.base.codec import Json
from dshd.sessions.usage import Usage

SAVINGS = ("trim", "dedupe", "edg")
COSTS = ("reread", "inject", "summary", "follow-up")


class Key(NamedTuple):
    session_id: str
    day: str  # Local.
    peak: bool  # It stands in for the hour in totals from before that was kept.
    model: str
    tool: str
    kind: str
    provider: str = ""
    hour: int = 0  # Since the epoch.

    @property
    def time_ms(self) -> int:
        if self.hour:
            return self.hour * HOUR_MS
        noon = datetime.fromisoformat(self.day).replace(hour=12, tzinfo=UTC)
        return round((noon.replace(hour=2) if self.peak else noon).timestamp() * 1000)


class Amounts(NamedTuple):
    """`tokens` is the line's own figure. The last three are what to price: positive for saved, or for `spent`."""

    lines: int = 1
    tokens: int = 0
    hit: int = 0
    miss: int = 0
    output: int = 0

    def plus(self, other: "Amounts") -> "Amounts":
        return Amounts(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Marks(msgspec.Struct, rename="camel"):
    """How far one session is booked."""

    seq: int = -1
    time_ms: int = 0  # A log that was cut back uses its numbers again, but not its times.
    restored: dict[str, int] = {}
    dropped: list[tuple[int, int]] | None = None
    cold_ms: int = 0
    summarized_ms: int = 0  # When a model last wrote a summary.
    summary_ms: int = 0  # When a note last carried the ledger line.


class Totals(msgspec.Struct, rename="camel"):
    """A tally on disk, covering the rotated parts up to `through`."""

    version: Literal[1]
    through: int
    rows: list[tuple[Key, Amounts]]
    marks: dict[str, Marks]


class Tally:
    def __init__(self, totals: Totals | None = None) -> None:
        self.rows: dict[Key, Amounts] = dict(totals.rows) if totals else {}
        self.marks: dict[str, Marks] = totals.marks if totals else {}

    def add(self, line: Json) -> None:
        """A line that is not ours, such as one of the plugins', is passed over."""
        try:
            session_id, moment = str(line["sessionId"]), _moment(line["time"])
            day, hour = moment.astimezone().date().isoformat(), int(moment.timestamp() * 1000) // HOUR_MS
            model, provider, tool = (str(line.get(name, "")) for name in ("model", "provider", "tool"))
            rows = [
                (Key(session_id, day, False, model, tool, kind, provider, hour), amounts)
                for kind, amounts in _amounts(line)
            ]
            self._mark(self.marks.setdefault(session_id, Marks()), line)
        except (KeyError, TypeError, ValueError, OverflowError, OSError, AttributeError):
            return
        for key, amounts in rows:
            self.rows[key] = self.rows[key].plus(amounts) if key in self.rows else amounts

    def _mark(self, marks: Marks, line: Json) -> None:
        time_ms = round(_moment(line["time"]).timestamp() * 1000)
        if "seq" in line:
            marks.seq, marks.time_ms = int(line["seq"]), max(marks.time_ms, time_ms)
        if message_id := line.get("restored"):
            marks.restored[message_id] = marks.restored.get(message_id, 0) + int(line["tokens"])
        if line.get("hasSummary"):
            marks.summary_ms = time_ms
        if line.get("kind") == "summary":
            marks.summarized_ms = time_ms
        if line.get("kind") == "cold":
            marks.dropped = [(int(first), int(last)) for first, last in line["dropTurns"]]
            marks.cold_ms = time_ms

    def marks_of(self, session_id: str) -> Marks:
        return self.marks.get(session_id) or Marks()


def _moment(time: str | float) -> datetime:
    return datetime.fromisoformat(time) if isinstance(time, str) else datetime.fromtimestamp(time / 1000, UTC)


def _amounts(line: Json) -> Iterator[tuple[str, Amounts]]:
    kind = line.get("kind")
    if kind is None:
        yield from _audited(line)
        return
    if kind in ("request", "compaction"):
        usage = Usage.parse(line["usage"])
        yield "spent", Amounts(1, sum(usage), usage.cache_read, usage.missed, usage.output)
        carried, cold_share = int(line["carriedTokens"]), float(line.get("coldShare", 0))
        missed = round(carried * cold_share)
        yield "carried", Amounts(tokens=carried, hit=carried - missed, miss=missed)
        if missed_drops := round(int(line.get("droppedTokens", 0)) * cold_share):  # The audit counts them as hits.
            yield "drop", Amounts(0, 0, -missed_drops, missed_drops)
        return
    tokens = abs(int(line["tokens"]))
    if kind in SAVINGS:  # Text is a cache miss the first time it is sent. Later requests count it under `carried`.
        yield kind, Amounts(tokens=tokens, miss=tokens)
    elif kind == "summary" and "usage" in line:
        usage = Usage.parse(line["usage"])
        yield kind, Amounts(1, tokens, -usage.cache_read, -usage.missed, -usage.output)
    elif kind in COSTS or kind == "asked-again":
        yield kind, Amounts(1, tokens, -int(line.get("contextTokens", 0)), -tokens, -int(line.get("outputTokens", 0)))
    elif kind == "skipped":
        yield kind, Amounts(tokens=tokens, hit=tokens)
    elif kind == "cold":
        yield kind, Amounts(tokens=tokens, hit=tokens, miss=-tokens)


def _audited(line: Json) -> Iterator[tuple[str, Amounts]]:
    if "usageAlone" in line:
        usage, alone = Usage.parse(line["usage"]), Usage.parse(line["usageAlone"])
        more_hits = usage.cache_read - alone.cache_read
        yield "warm-compaction", Amounts(tokens=more_hits, hit=-more_hits, miss=alone.missed - usage.missed)
    elif not line["dryRun"] and "guard" not in line and "compaction" not in line:
        # A dropped turn would have been a cache hit.
        yield "drop", Amounts(tokens=int(line["savedTokens"]), hit=int(line["savedTokens"]))
