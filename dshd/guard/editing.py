"""Change limits.json. Only the command does this, and it never overwrites a broken file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from dshd.base.clock import now_ms
from dshd.base.paths import Home
from dshd.base.userfile import parse_bytes
from dshd.guard.messages import Amount, Lift, LimitKind
from dshd.guard.state import GuardState, parse_state
from dshd.platform.files import rewrite, write_atomic
from dshd.platform.locks import edit_lock
from dshd.store.lastgood import read_bytes

SESSIONS_KEPT = 200  # The latest that were allowed anything.


def set_limit(home: Home, kind: LimitKind, amount: Amount | None) -> None:
    """What was allowed past the old limit ends with it."""
    with _editing(home) as state:
        state.was_offered = True
        state.limits.pop(kind, None)
        if amount:
            state.limits[kind] = amount
        for own in state.allowances.values():
            own[:] = [allowance for allowance in own if allowance.limit != kind]


def lift(home: Home, lifted: Lift) -> None:
    with _editing(home) as state:
        earlier = [one for one in state.allowances.pop(lifted.session_id, ()) if one.limit not in lifted.amounts]
        state.allowances[lifted.session_id] = earlier + lifted.allowances
        state.loops |= lifted.loops
        state.later.pop(lifted.session_id, None)


def hold(home: Home, session_id: str, until_ms: int | None) -> None:
    with _editing(home) as state:
        state.later[session_id] = until_ms or 0


@contextmanager
def _editing(home: Home) -> Iterator[GuardState]:
    with edit_lock(home.rules_lock):
        data = read_bytes(home.limits)
        state = GuardState() if data is None else parse_bytes(home.limits, data, parse_state)
        yield state
        _forget_the_past(state, now_ms())
        edited = json.dumps(state.to_json(), indent=2).encode() + b"\n"
        rewrite(home.limits, edited)
        write_atomic(home.last_good / home.limits.name, edited)  # No daemon may be there to keep one.


def _forget_the_past(state: GuardState, time_ms: int) -> None:
    state.later = {session_id: until for session_id, until in state.later.items() if until > time_ms}
    state.loops = dict(list(state.loops.items())[-SESSIONS_KEPT:])
    latest = list(state.allowances.items())[-SESSIONS_KEPT:]
    running = {session_id: [one for one in own if not one.until or one.until > time_ms] for session_id, own in latest}
    state.allowances = {session_id: own for session_id, own in running.items() if own}
