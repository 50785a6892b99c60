"""Read a log on from its stored digest."""

import time
from typing import NamedTuple

import msgspec

from dshd.base import codec, language
from dshd.base.clock import HOUR_MS, now_ms
from dshd.index.digest import Digest, digested_events
from dshd.index.record import encode
from dshd.index.spending import Indexed
from dshd.sessions.entries import Entry
from dshd.sessions.tail import Tail, UnreadableLogError


class Read(NamedTuple):
    offset: int | None  # None at the log's end.
    digest: bytes | None = None
    indexed: Indexed | None = None
    error: bytes | None = None
    moved_to: bytes | None = None
    pauses: bytes | None = None


def digest_of(stored: bytes) -> Digest:
    return msgspec.convert(codec.loads(stored), Digest)


def read_on(entry: Entry, stored: bytes | None, deadline: float) -> Read:
    known = digest_of(stored) if stored else None
    try:
        tail = Tail(entry.path, Digest, (known.cursor, known) if known else None, digested_events)
        while (more := tail.step()) and time.monotonic() < deadline:
            pass
    except UnreadableLogError as error:
        return Read(None, error=codec.dumps(language.stored(error.message)))
    digest = tail.fold
    digest.forget_minutes_before(now_ms() - HOUR_MS)
    is_damaged = tail.cursor.problem is not None
    indexed = Indexed(digest.spending, digest.title, is_damaged, digest.active_ms, digest.has_dshds_messages)
    encoded = codec.dumps(msgspec.to_builtins(digest, enc_hook=language.stored))
    moved_to = codec.dumps(digest.moved_to) if digest.moved_to else None
    pauses = encode(digest.pauses) if digest.pauses else None
    return Read(tail.cursor.offset if more else None, encoded, indexed, moved_to=moved_to, pauses=pauses)
