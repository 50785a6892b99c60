"""Work on a long session that would hold up the hooks if it ran on the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from dshd.sessions.session import Session

LONG_MESSAGES = 1000  # A view takes up to 10 µs for each.
TRIES = 3

T = TypeVar("T")


async def worked_out(session: Session, job: Callable[[], T]) -> T:
    """`job` only reads. A hook may add to the session meanwhile, and then what it gave or raised is void."""
    for _ in range(TRIES if session.message_count > LONG_MESSAGES else 0):
        before = session.last_seq
        try:
            result = await asyncio.to_thread(job)
        except Exception:
            if session.last_seq == before:
                raise
        else:
            if session.last_seq == before:
                return result
    return job()
