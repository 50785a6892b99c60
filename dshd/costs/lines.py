"""What an account books, and the lines that it becomes in the ledger's files. No I/O."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from dshd.base.codec import Json
from dshd.costs.tally import Marks
from dshd.sessions.billing import Billed
from dshd.sessions.usage import Model

VERSION = 1
REQUEST_KINDS = ("request", "compaction", "cold")  # Lines of these kinds have a file of their own.


class Booking(NamedTuple):
    seq: int | None  # None if it comes from a plan, and not from an event.
    time_ms: int
    kind: str
    tokens: int
    details: "Json | Sent"


class Sent(NamedTuple):
    billed: Billed
    cold_share: float  # How much of its old text DSH alone would have had to read afresh too.
    dropped_tokens: int


def fields_of(model: Model) -> Json:
    return {"model": model.name} if model.is_deepseeks else {"model": model.name, "provider": model.provider}


def new_lines(session_id: str, items: list[Booking], booked: Marks) -> Iterator[Json]:
    """The lines that one of the ledger's files does not have yet."""
    restored = dict(booked.restored)
    for seq, time_ms, kind, tokens, details in items:
        fields: Json
        if isinstance(details, Sent):
            billed, cold_share, dropped = details
            fields = {**fields_of(billed.model), "usage": billed.usage.to_json(), "carriedTokens": tokens}
            if cold_share and (tokens or dropped):
                fields |= {"coldShare": round(cold_share, 4), "droppedTokens": dropped}
        else:
            fields = {"tokens": tokens, **details}
        if seq is not None:
            fields["seq"], is_new = seq, seq > booked.seq or time_ms > booked.time_ms
        elif kind == "cold":
            is_new = time_ms > booked.cold_ms
        elif kind == "summary":
            is_new = time_ms > booked.summarized_ms
        else:
            fields["tokens"] -= restored.get(fields["restored"], 0)
            if is_new := fields["tokens"] > 0:
                restored[fields["restored"]] = tokens
        if is_new:
            time = datetime.fromtimestamp(time_ms / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            yield {"version": VERSION, "time": time, "sessionId": session_id, "kind": kind, **fields}
